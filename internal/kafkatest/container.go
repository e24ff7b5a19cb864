//go:build integration

package kafkatest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/docker/go-connections/nat"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/kafka"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/lagrig/lagrig/internal/kraft"
)

func init() { Real, launch = true, launchContainer }

// firstPort is the one that the kafka module publishes, for plaintext. Further listeners follow it.
const firstPort = 9093

// supervisor is the container's process. It starts the broker on request, because the broker must be told its mapped
// ports, and it outlives a requested stop, because a restarted container would get other ports.
const supervisor = `while :; do
	until [ -e /tmp/start ]; do sleep 0.2; done
	rm -f /tmp/start /tmp/stop
	sh /tmp/broker.sh &
	echo $! >/tmp/pid
	wait
	rm /tmp/pid
	[ -e /tmp/stop ] || exit 1
done`

type container struct {
	*kafka.KafkaContainer
	listeners map[string]string
	starts    int
}

func launchContainer(ctx context.Context, config Config) (server, error) {
	image := os.Getenv("LAGRIG_KAFKA_IMAGE")
	if image == "" {
		return nil, errors.New("LAGRIG_KAFKA_IMAGE is not set: run 'make integration', or set it to " + kraft.OfficialImage)
	}
	protocols := append([]string{"PLAINTEXT"}, config.Protocols...)
	var ports []string
	for i := range config.Protocols {
		ports = append(ports, string(port(1+i)))
	}
	started, err := kafka.Run(ctx, image,
		testcontainers.WithExposedPorts(ports...),
		// The module's own start-up expects Confluent's layout. The timeout ends a broker whose test binary was killed.
		testcontainers.WithEntrypoint("timeout", "3600", "sh"),
		testcontainers.WithCmd("-c", supervisor),
		testcontainers.WithLifecycleHooks(),
	)
	c := &container{KafkaContainer: started, listeners: map[string]string{}}
	if err == nil {
		err = c.configure(ctx, protocols, config)
	}
	if err == nil {
		err = c.resume(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", image, err), c.remove())
	}
	return c, nil
}

func port(listener int) nat.Port { return nat.Port(fmt.Sprintf("%d/tcp", firstPort+listener)) }

func (c *container) configure(ctx context.Context, protocols []string, config Config) error {
	broker := kraft.Server{
		Listeners: []kraft.Listener{{Name: "BROKER", Protocol: "PLAINTEXT", Port: 9092, Advertised: "localhost:9092"}},
		DataDir:   "/tmp/data",
		Settings:  config.Settings,
	}
	for i, protocol := range protocols {
		if err := wait.ForMappedPort(port(i)).WaitUntilReady(ctx, c); err != nil {
			return err
		}
		addr, err := c.PortEndpoint(ctx, port(i), "")
		if err != nil {
			return err
		}
		c.listeners[protocol] = addr
		broker.Listeners = append(broker.Listeners, kraft.Listener{Name: protocol, Protocol: protocol, Port: firstPort + i, Advertised: addr})
	}
	for path, content := range config.Files {
		if err := c.CopyToContainer(ctx, content, path, 0o644); err != nil {
			return err
		}
	}
	return c.CopyToContainer(ctx, []byte(broker.Script()), "/tmp/broker.sh", 0o644)
}

func (c *container) addrs() map[string]string { return c.listeners }

func (c *container) resume(ctx context.Context) error {
	if err := c.shell(ctx, "touch /tmp/start"); err != nil {
		return err
	}
	c.starts++
	err := wait.ForLog("Kafka Server started").WithOccurrence(c.starts).WithStartupTimeout(patience).WaitUntilReady(ctx, c)
	if err != nil {
		return fmt.Errorf("%w; the broker's log ends:\n%s", err, c.logTail(context.WithoutCancel(ctx)))
	}
	return kraft.WaitReady(ctx, c.listeners["PLAINTEXT"])
}

func (c *container) stop(ctx context.Context) error {
	return c.shell(ctx, "touch /tmp/stop && kill $(cat /tmp/pid) && while [ -e /tmp/pid ]; do sleep 0.1; done")
}

func (c *container) remove() error {
	return testcontainers.TerminateContainer(c.KafkaContainer, testcontainers.StopTimeout(0))
}

func (c *container) shell(ctx context.Context, script string) error {
	status, _, err := c.Exec(ctx, []string{"sh", "-c", script})
	if err == nil && status != 0 {
		return fmt.Errorf("%q ended with status %d", script, status)
	}
	return err
}

func (c *container) logTail(ctx context.Context) string {
	logs, err := c.Logs(ctx)
	if err != nil {
		return err.Error()
	}
	defer logs.Close()
	text, _ := io.ReadAll(logs)
	return cmp.Or(string(text[max(0, len(text)-4000):]), "(nothing)")
}
