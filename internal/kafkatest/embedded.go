package kafkatest

import (
	"context"
	"errors"
	"net/netip"
	"os"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/lagrig/lagrig/internal/broker"
)

type embedded struct {
	broker  *broker.Broker // Nil while stopped.
	addr    netip.AddrPort
	dataDir string
}

func launchEmbedded(ctx context.Context, config Config) (server, error) {
	if len(config.Protocols)+len(config.Settings)+len(config.Files) > 0 {
		return nil, errors.New("a kafkatest.Config is for Apache Kafka: give the test the build tag integration")
	}
	dataDir, err := os.MkdirTemp("", "kafkatest-")
	if err != nil {
		return nil, err
	}
	e := &embedded{dataDir: dataDir}
	if err := e.resume(ctx); err != nil {
		return nil, errors.Join(err, e.remove())
	}
	return e, nil
}

func (e *embedded) addrs() map[string]string { return map[string]string{"PLAINTEXT": e.addr.String()} }

func (e *embedded) resume(context.Context) (err error) {
	e.broker, err = broker.Start(broker.Config{Port: int(e.addr.Port()), Extra: []kfake.Opt{kfake.DataDir(e.dataDir)}})
	if err != nil {
		return err
	}
	e.addr, err = netip.ParseAddrPort(e.broker.Addr())
	return err
}

func (e *embedded) stop(context.Context) error {
	if e.broker != nil {
		e.broker.Close()
		e.broker = nil
	}
	return nil
}

func (e *embedded) remove() error {
	return errors.Join(e.stop(context.Background()), os.RemoveAll(e.dataDir))
}
