package sqstrigger_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe/sqstrigger"
)

func params(metadata, auth map[string]string) api.Params {
	metadata["queueURL"], metadata["awsRegion"] = "jobs", "eu-west-1"
	return api.Params{Trigger: api.Trigger{Type: api.TriggerSQS, Metadata: metadata}, Auth: auth}
}

func read(t *testing.T, metadata map[string]string, attributes string) decide.Reading {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "Credential=id/") {
			t.Error("the request is not signed with the trigger's key")
		}
		_, _ = io.WriteString(w, `{"Attributes": {`+attributes+`}}`)
	}))
	defer server.Close()
	metadata["awsEndpoint"] = server.URL
	trigger, err := sqstrigger.New(params(metadata, map[string]string{"awsAccessKeyID": "id", "awsSecretAccessKey": "secret"}), nil)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := trigger.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	return reader.Read(t.Context())
}

func TestWhichMessagesCount(t *testing.T) {
	const attributes = `"ApproximateNumberOfMessages": "1", "ApproximateNumberOfMessagesNotVisible": "20", "ApproximateNumberOfMessagesDelayed": "300"`
	for want, metadata := range map[float64]map[string]string{21: {}, 1: {"scaleOnInFlight": "false"}, 321: {"scaleOnDelayed": "true"}} {
		if got := read(t, metadata, attributes); got.Err != nil || got.Value != want {
			t.Errorf("%v reads %+v, want %v", metadata, got, want)
		}
	}
}

func TestAMissingCountIsNotZero(t *testing.T) {
	if got := read(t, map[string]string{}, ""); got.Err == nil {
		t.Errorf("got %+v", got)
	}
}

func TestTheControllersIdentityIsNotLentUnasked(t *testing.T) {
	if _, err := sqstrigger.New(params(map[string]string{}, map[string]string{}), nil); err == nil || !strings.Contains(err.Error(), "podIdentity") {
		t.Errorf("got %v", err)
	}
}
