package worker

import (
	"fmt"
	"time"

	"github.com/spf13/pflag"
)

// Register adds a flag for each setting.
func (c *Config) Register(flags *pflag.FlagSet) {
	flags.StringVar(&c.Name, "name", "worker", "client id, by which the replica is known in the group")
	flags.StringVar(&c.Group, "group", "", "consumer group")
	flags.StringArrayVar(&c.Topics, "topic", nil, "topic to consume; repeat it for several")
	flags.StringVar(&c.HarnessTopic, "harness-topic", "", "topic that carries reports to the harness and conditions from it")
	flags.DurationVar(&c.WorkTime, "work-time", 10*time.Millisecond, "time that one record takes")
	flags.IntVar(&c.Threads, "threads", 1, "group members in this replica")
	flags.DurationVar(&c.Startup, "startup", 0, "time until the replica is ready")
	flags.DurationVar(&c.CommitInterval, "commit-interval", 5*time.Second, "time between commits")
	flags.DurationVar(&c.SessionTimeout, "session-timeout", 45*time.Second, "time that a dead member keeps its partitions")
	flags.DurationVar(&c.RebalanceStall, "rebalance-stall", 0, "time without work after being given partitions")
	flags.BoolVar(&c.Eager, "eager", false, "give up every partition at a rebalance")
	flags.BoolVar(&c.CommitFirst, "commit-first", false, "commit records before they are processed")
}

// Args returns the flags that reproduce c.
func (c Config) Args() []string {
	var bound Config
	flags := pflag.NewFlagSet("worker", pflag.ContinueOnError)
	bound.Register(flags)
	bound = c // The flags now show c's values.

	var args []string
	flags.VisitAll(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			args = append(args, fmt.Sprintf("--%s=%s", flag.Name, value))
		}
	})
	return args
}
