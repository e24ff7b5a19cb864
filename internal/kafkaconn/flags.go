package kafkaconn

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/internal/exit"
)

// Flags are the connection flags that every command shares.
type Flags struct {
	Brokers string
}

// Register adds the flags to a command.
func (f *Flags) Register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Brokers, "brokers", "", "bootstrap brokers, as `HOST:PORT`,...")
}

// Given reports whether the user named a cluster.
func (f *Flags) Given() bool { return f.Brokers != "" }

// Resolve turns the flags into settings that are known to be complete. Notes, such as the keys of a file that
// have no effect, go to notes. Its errors are bad input.
func (f *Flags) Resolve(notes io.Writer) (Settings, error) {
	settings := Settings{Brokers: SplitBrokers(f.Brokers)}
	_, err := settings.Options()
	return settings, exit.BadInput.Wrap(err)
}
