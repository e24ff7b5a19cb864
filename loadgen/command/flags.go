package command

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/internal/quantity"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// options are the flags' values.
type options struct {
	connection kafkaconn.Flags
	spec       loadgen.Spec
	config     loadgen.Config
	idempotent bool
	startAt    time.Time

	group   string
	drain   time.Duration
	metrics string

	dryRun, json, quiet bool
	interval            time.Duration
}

func (o *options) register(f *pflag.FlagSet) {
	f.SortFlags = false
	o.connection.Register(f)
	f.StringVar(&o.config.Topic, "topic", "", "the `TOPIC` to send to")
	parsed(f, &o.config.CreatePartitions, "create-topic", "", partitions, "create the topic with `N` partitions if it is missing")
	o.registerTimetable(f)
	o.registerRecords(f)
	o.registerProducer(f)

	f.StringVar(&o.group, "group", "", "also show the lag of this consumer `GROUP`")
	parsed(f, &o.drain, "drain", "", duration, "then wait up to `DURATION` for the group to commit all that was sent, or exit 1")
	f.BoolVar(&o.dryRun, "dry-run", false, "draw the profile and count its records, without a broker")
	f.BoolVar(&o.json, "json", false, "print the result as one JSON object")
	f.BoolVarP(&o.quiet, "quiet", "q", false, "show no progress")
	parsed(f, &o.interval, "interval", "1s", duration, "show progress every `DURATION`")
	f.StringVar(&o.metrics, "metrics", "", "serve Prometheus metrics at `HOST:PORT`/metrics")
}

func (o *options) registerTimetable(f *pflag.FlagSet) {
	f.StringVar(&o.spec.Rate, "rate", "", "records a second over time, as a `PROFILE` (see above)")
	parsed(f, &o.config.Duration, "duration", "", duration, "stop after `DURATION`")
	parsed(f, &o.config.Count, "count", "", count, "stop after `N` records, of all shards together")
	f.StringVar(&o.spec.Arrivals, "arrivals", "", "space records by `KIND`: even (default) or poisson")
	parsed(f, &o.spec.Speed, "speed", "", factor, "play the profile `X` times faster")
	parsed(f, &o.spec.Scale, "scale", "", factor, "multiply the profile's rates by `X`")
	f.StringVar(&o.spec.Series, "series", "", "take this `COLUMN` of a trace: its name, its number, or sum")
	f.StringVar(&o.spec.Gaps, "gaps", "", "fill a trace's gaps by `RULE`: zero, hold or linear")
	f.DurationVar(&o.config.MaxBehind, "max-behind", 5*time.Second, "exit 1 if acknowledgements trail the timetable by over `DURATION`; 0 is no limit")
	parsed(f, &o.config.Shard, "shard", "", timetable.ParseShard, "send share `I/N` of the profile, with I from 0 to N-1")
	parsed(f, &o.startAt, "start-at", "", moment, "start the profile at `TIME`: RFC 3339 or epoch seconds")
}

func (o *options) registerRecords(f *pflag.FlagSet) {
	s := &o.spec
	f.StringVar(&s.Keys, "keys", "", "`KEYS`: none (default, round robin), uniform:N, zipf:N or hot:SHARE")
	parsed(f, &s.Size, "size", "", bytes, "send random values of `BYTES`, such as 512 or 1KiB (default 100)")
	parsed(f, &s.Compressibility, "compressibility", "", pointer(quantity.Share), "make a `SHARE` of each random value, 0 to 1, compress away")
	f.StringVar(&s.PayloadFile, "payload-file", "", "take values from `PATH`")
	f.StringVar(&s.PayloadFormat, "payload-format", "", "read it as `FORMAT`: lines (default), or binary: the whole file, or each file of a folder")
	f.StringVar(&s.PayloadOrder, "payload-order", "", "send its values in `ORDER`: sequential (default) or random")
	f.StringVar(&s.Template, "template", "", "make values from `JSON` with fields (see above), or from @FILE")
	parsed(f, &s.SchemaID, "schema-id", "", whole, "put Schema Registry's framing for schema `ID` before each value")
	f.BoolVar(&s.CloudEvents, "cloudevents", false, "wrap each value in a CloudEvent, as Dapr does")
	f.StringVar(&s.EventType, "event-type", "", "the events' `TYPE` (default com.dapr.event.sent)")
	f.StringVar(&s.EventSource, "event-source", "", "the events' `SOURCE` (default loadgen)")
	f.FuncP("header", "H", "add the header `NAME=VALUE` to each record (repeatable)", o.addHeader)
	f.Uint64Var(&o.config.Seed, "seed", 1, "the same `N` gives the same records")
}

func (o *options) registerProducer(f *pflag.FlagSet) {
	p := &o.config.Producer
	parsed(f, &p.Acks, "acks", "all", acks, "wait for `WHOM`: all, 1 (the leader) or 0 (nobody)")
	f.BoolVar(&o.idempotent, "idempotent", true, "let the broker drop duplicates from retries; needs --acks all")
	f.StringVar(&o.spec.Compression, "compression", "", "`CODEC`: none (default), gzip, snappy, lz4 or zstd")
	parsed(f, &p.Linger, "linger", "", pointer(time.ParseDuration), "let a batch wait `DURATION` for more records (default 5ms; 0 below 200/s, 1ms at max)")
	parsed(f, &p.DeliveryTimeout, "delivery-timeout", loadgen.DefaultDeliveryTimeout.String(), duration, "give a record up `DURATION` after its scheduled time")
	parsed(f, &p.BufferBytes, "buffer", "", bytes, "keep up to `BYTES` of records awaiting acknowledgement (default 16 MiB; at max, 16,384 records)")
	parsed(f, &p.RequestBytes, "max-request-size", "", bytes, "keep produce requests within `BYTES` (default 4 MiB)")
}

func (o *options) addHeader(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if _, twice := o.spec.Headers[name]; twice || !ok {
		return errors.New("it must be NAME=VALUE, with each name once")
	}
	if o.spec.Headers == nil {
		o.spec.Headers = map[string]string{}
	}
	o.spec.Headers[name] = value
	return nil
}

// parsed adds a flag whose text goes through parse.
func parsed[T any](f *pflag.FlagSet, target *T, name, byDefault string, parse func(string) (T, error), usage string) {
	if byDefault != "" {
		*target, _ = parse(byDefault)
		usage += " (default " + byDefault + ")"
	}
	f.Func(name, usage, func(text string) (err error) {
		*target, err = parse(text)
		return err
	})
}

func pointer[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("it must be a duration above zero with its unit, such as 30s, 5m or 1h30m")
	}
	return d, nil
}

func count(text string) (int64, error) {
	n, err := quantity.Number(text)
	if err != nil || n < 1 || n > 1e15 || n != math.Trunc(n) {
		return 0, errors.New("it must be a whole number above zero, such as 500 or 20k")
	}
	return int64(n), nil
}

func partitions(text string) (int32, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0, errors.New("it must be a whole number above zero")
	}
	return int32(n), nil
}

func whole(text string) (int, error) {
	n, err := partitions(text)
	return int(n), err
}

func factor(text string) (float64, error) {
	x, err := quantity.Number(strings.TrimSuffix(text, "x"))
	if err != nil || x == 0 {
		return 0, errors.New("it must be a number above zero, such as 60 or 0.5")
	}
	return x, nil
}

func bytes(text string) (int, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1 || n > math.MaxInt32 {
		return 0, errors.New("it must be a size from 1 byte to under 2 GiB, such as 512, 1KiB or 2MB")
	}
	return int(n), nil
}

func acks(text string) (loadgen.Acks, error) {
	chosen, ok := map[string]loadgen.Acks{"all": loadgen.AcksAll, "-1": loadgen.AcksAll, "1": loadgen.AcksLeader, "0": loadgen.AcksNone}[strings.ToLower(text)]
	if !ok {
		return 0, errors.New("it must be all, 1 or 0")
	}
	return chosen, nil
}

func moment(text string) (time.Time, error) {
	if seconds, err := quantity.Number(text); err == nil && seconds < 1e10 {
		return time.UnixMilli(int64(math.Round(seconds * 1000))), nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return t, errors.New("it must be a time with its zone, such as 2027-01-02T15:04:05Z, or seconds since 1970")
	}
	return t, nil
}
