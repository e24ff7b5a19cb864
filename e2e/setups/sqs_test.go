//go:build integration && setups

package setups

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	. "github.com/onsi/gomega"

	worker "github.com/lagrig/lagrig/cmd/worker/app"
	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/sqsqueue"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/command"
)

// useStandInForAWS keeps the SDK's default chain away from the machine's own credentials.
func useStandInForAWS(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_REGION": "eu-west-1",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		if t.Setenv(name, value); value == "" { // To moto, an empty profile is one that it cannot find.
			expecting(t).Expect(os.Unsetenv(name)).To(Succeed())
		}
	}
}

func sendToQueue(t *testing.T, url string, args ...string) (code exit.Code, output string) {
	var text strings.Builder
	args = append([]string{"sqs", "--queue-url", url, "--max-behind", patience.String()}, args...)
	return cli.Run(t.Context(), command.New(func(loadgen.Spec) {}), args, cli.Streams{Out: &text, Err: &text}), text.String()
}

func createQueue(t *testing.T, server, name string) (url string, length func() (sqsqueue.Length, error)) {
	g := expecting(t)
	loaded, err := config.LoadDefaultConfig(t.Context(), config.WithBaseEndpoint(server))
	g.Expect(err).NotTo(HaveOccurred())
	created, err := sqs.NewFromConfig(loaded).CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &name})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(*created.QueueUrl).To(HavePrefix(server))
	return *created.QueueUrl, func() (sqsqueue.Length, error) { return sqsqueue.New(loaded, *created.QueueUrl).Length(t.Context()) }
}

func sqsOnMoto(t *testing.T, c cluster) {
	server := serve(t, "/moto-api/", "moto_server", "--host=127.0.0.1", "--port=$PORT")
	url, length := createQueue(t, server, "thumbnails")
	d := c.deploy(t, "thumbnails", written(t, "sqs/deploy.yaml",
		"https://sqs.eu-west-1.amazonaws.com/123456789012/thumbnails", url, "awsRegion:", "awsEndpoint: "+server+"\n        awsRegion:"))
	d.Eventually(d.replicas).Should(BeZero())

	code, output := sendToQueue(t, url, "--rate", "3:1s")
	d.Expect(code).To(Equal(exit.Passed), output)
	d.Eventually(d.replicas).Should(Equal(2))

	// Each worker is told to stop with a message in hand, which it has to finish. The third is left for a successor.
	stop := startWorkers(t, 2, url, "10s")
	d.Eventually(length).Should(Equal(sqsqueue.Length{Visible: 1, InFlight: 2}))
	stop()
	d.Expect(length()).To(Equal(sqsqueue.Length{Visible: 1}))
	defer startWorkers(t, 1, url, "10ms")()
	d.Eventually(length).Should(BeZero())
	d.Eventually(d.replicas).Should(BeZero())
	d.Expect(d.counts).To(ContainElement(2))
	d.Expect(d.counts).NotTo(ContainElement(BeNumerically(">", 2)))
	t.Log("replicas:", d.counts)

	loadgenOnMoto(t, server)
}

func loadgenOnMoto(t *testing.T, server string) {
	g := expecting(t)
	url, length := createQueue(t, server, "burst")
	code, output := sendToQueue(t, url, "--rate", "100k", "--count", "125", "--json")
	g.Expect(code).To(Equal(exit.Passed), output)
	g.Expect(output).To(ContainSubstring(`"scheduled":125,"acknowledged":125,"failed":0`))
	g.Expect(length()).To(Equal(sqsqueue.Length{Visible: 125}))

	code, output = sendToQueue(t, url+"-absent", "--rate", "1:1h")
	g.Expect(code).To(Equal(exit.Environment), output)
	code, output = sendToQueue(t, url, "--rate", "1")
	g.Expect(code).To(Equal(exit.BadInput), output)
}

func startWorkers(t *testing.T, count int, url, workTime string) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var working sync.WaitGroup
	t.Cleanup(working.Wait)
	for range count {
		working.Go(func() {
			args := []string{"sqs", "--queue-url", url, "--work-time", workTime}
			if code := cli.Run(ctx, worker.New(), args, cli.Streams{Out: io.Discard, Err: t.Output()}); code != exit.Passed {
				t.Errorf("a worker exited with %d", code)
			}
		})
	}
	return func() { cancel(); working.Wait() }
}
