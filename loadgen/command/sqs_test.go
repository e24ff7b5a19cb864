package command_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/exit"
)

// SQS reports a message that it refuses in the body of a successful answer.
func TestSQSRefusalsAreFailures(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "eu-west-1", "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := `{"Failed": [{"Id": "0", "Code": "InvalidMessageContents", "SenderFault": true}], "Successful": []}`
		if strings.HasSuffix(r.Header.Get("X-Amz-Target"), "GetQueueAttributes") {
			answer = `{"Attributes": {"ApproximateNumberOfMessages": "0", "ApproximateNumberOfMessagesNotVisible": "0", "ApproximateNumberOfMessagesDelayed": "0"}}`
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()

	got := run(t, "sqs --queue-url %s/1/jobs --rate 1k --count 1 --json", server.URL)
	if got.code != exit.Environment || !strings.Contains(got.stderr, "InvalidMessageContents") || !strings.Contains(got.stdout, `"acknowledged":0,"failed":1`) {
		t.Errorf("got %+v", got)
	}
	for _, line := range []string{"%s/1/jobs --rate 1", "%s/1/jobs --rate max --count 1", "%s --rate 1:1s"} {
		if got := run(t, "sqs --queue-url "+line, server.URL); got.code != exit.BadInput {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}
