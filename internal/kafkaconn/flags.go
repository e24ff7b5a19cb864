package kafkaconn

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/internal/exit"
)

// Flags are the connection flags that every command shares. Brokers wins over Overrides, and those over Config.
type Flags struct {
	Brokers   string
	Config    string
	Overrides []string
}

// Register adds the flags to a command.
func (f *Flags) Register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Brokers, "brokers", "", "bootstrap brokers as `HOST:PORT`,... or an Event Hubs connection string")
	flags.StringVar(&f.Config, "config", "", "client properties `FILE`, in Java or librdkafka spelling; values may hold ${env:NAME} or ${file:PATH}")
	flags.StringArrayVarP(&f.Overrides, "property", "X", nil, "set one client property as `KEY=VALUE` (repeatable)")
}

// Given reports whether the user named a cluster.
func (f *Flags) Given() bool { return f.Brokers != "" || f.Config != "" || len(f.Overrides) > 0 }

// Resolve turns the flags into settings that are known to be complete. Properties that have no effect are listed
// on notes. Its errors are bad input.
func (f *Flags) Resolve(notes io.Writer) (Settings, error) {
	properties, err := f.Properties()
	if err != nil {
		return Settings{}, err
	}
	return properties.Resolve(notes)
}

// Properties gathers what the flags say, for a command that reads properties of its own before it resolves them.
func (f *Flags) Properties() (*Properties, error) {
	p := &Properties{entries: map[string]*entry{}}
	return p, exit.BadInput.Wrap(f.fill(p))
}

func (f *Flags) fill(p *Properties) error {
	if isConnectionString(f.Config) {
		if err := p.setEventHubs(f.Config, "--config"); err != nil {
			return err
		}
	} else if f.Config != "" {
		if err := p.load(f.Config); err != nil {
			return fmt.Errorf("--config: %w", err)
		}
	}
	for _, override := range f.Overrides {
		key, value, ok := strings.Cut(override, "=")
		if !ok {
			return errors.New("--property needs KEY=VALUE") // The text may be a secret, so it is not repeated.
		}
		p.set(key, value, "--property")
	}
	brokers, err := expand(f.Brokers)
	switch {
	case err != nil:
		return fmt.Errorf("--brokers: %w", err)
	case isConnectionString(brokers):
		return p.setEventHubs(brokers, "--brokers")
	case brokers != "":
		p.set("bootstrap.servers", brokers, "--brokers")
	}
	return nil
}
