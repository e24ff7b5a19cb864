package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/topicname"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/internal/socket"
	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// job is what the flags ask for, checked and with its files read.
type job struct {
	*options
	load     *loadgen.Load
	table    timetable.Timetable
	settings kafkaconn.Settings
}

// job returns errors as bad input. Notes that do not stop the run go to notes.
func (o *options) job(flags *pflag.FlagSet, notes io.Writer) (*job, error) {
	j := &job{options: o}
	if o.connection.Given() {
		if err := j.readConnection(flags, notes); err != nil {
			return nil, err
		}
	}
	var err error
	if j.load, err = o.spec.Compile(""); err != nil {
		return nil, exit.BadInput.Wrap(asFlagErrors(err))
	}
	j.table = o.config.Timetable(j.load)
	o.config.Producer.NoIdempotence = !o.idempotent
	return j, exit.BadInput.Wrap(j.check(flags))
}

// producerProperties are the client properties that stand in for a flag, with the unit that the flag needs.
var producerProperties = []struct{ key, flag, unit string }{
	{"acks", "acks", ""},
	{"enable.idempotence", "idempotent", ""},
	{"compression.type", "compression", ""},
	{"linger.ms", "linger", "ms"},
	{"delivery.timeout.ms", "delivery-timeout", "ms"},
	{"buffer.memory", "buffer", ""},
	{"max.request.size", "max-request-size", ""},
}

func (j *job) readConnection(flags *pflag.FlagSet, notes io.Writer) error {
	properties, err := j.connection.Properties()
	if err != nil {
		return err
	}
	for _, p := range producerProperties {
		if value := properties.Get(p.key); value != "" && !flags.Changed(p.flag) {
			properties.Refuse(p.key, flags.Lookup(p.flag).Value.Set(value+p.unit))
		}
	}
	j.config.Topic = cmp.Or(j.config.Topic, properties.EventHub())
	if j.settings, err = properties.Resolve(notes); err != nil {
		return err
	}
	opts, err := j.settings.Options()
	secure, tlsErr := j.settings.TLS.Config()
	// This dialer does the TLS itself.
	opts = append(opts, kgo.DialTLSConfig(nil), kgo.Dialer(socket.Dialer(secure)))
	j.config.Client = opts
	return exit.BadInput.Wrap(cmp.Or(err, tlsErr))
}

var capital = regexp.MustCompile(`[A-Z]`)

// asFlagErrors names each field of a spec by its flag.
func asFlagErrors(err error) error {
	fields, _ := errors.AsType[loadgen.FieldErrors](err)
	for _, problem := range fields {
		problem.Field = "--" + strings.ToLower(capital.ReplaceAllString(strings.Replace(problem.Field, "headers", "header", 1), "-$0"))
	}
	return err
}

func (j *job) check(flags *pflag.FlagSet) error {
	endless := j.table.End() == profile.Forever && (j.config.Count == 0 || !j.load.Profile.Unpaced())
	switch late := time.Since(j.startAt); {
	case endless && (j.dryRun || j.connection.Given() && !j.settings.Loopback()):
		return fmt.Errorf("the rate %q has no end; add --duration or --count", j.spec.Rate)
	case j.dryRun:
		return nil
	case !j.connection.Given():
		return errors.New("no brokers are given; use --brokers HOST:PORT or --config FILE, or see the profile with --dry-run")
	case j.config.Topic == "":
		return errors.New("no topic is given; use --topic")
	case !topicname.Legal(j.config.Topic):
		return fmt.Errorf("--topic: %q is not a topic's name, which has up to 249 letters, digits, dots, dashes and underscores", j.config.Topic)
	case j.drain > 0 && j.group == "":
		return errors.New("--drain needs --group")
	case j.config.MaxBehind < 0 || j.config.Producer.Linger != nil && *j.config.Producer.Linger < 0:
		return errors.New("--max-behind and --linger cannot be negative")
	case flags.Changed("idempotent") && j.idempotent && j.config.Producer.Acks != loadgen.AcksAll:
		return errors.New("--idempotent needs --acks all")
	case !j.startAt.IsZero() && j.config.MaxBehind > 0 && late > j.config.MaxBehind:
		return fmt.Errorf("--start-at was %v ago, which is over --max-behind; choose a later time", late.Round(time.Second))
	}
	return nil
}
