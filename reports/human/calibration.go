package human

import (
	"fmt"
	"strings"
	"time"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// ConsumerBlock writes a calibration as the consumer: block of a scenario. What was not measured is a comment.
func ConsumerBlock(c record.Calibration) string {
	var block strings.Builder
	duration := func(key string, seconds *float64, unit time.Duration, note, unmeasured string) {
		if seconds == nil {
			fmt.Fprintf(&block, "  # %s was not measured: %s\n", key, unmeasured)
			return
		}
		fmt.Fprintf(&block, "  %s: %s%s\n", key, time.Duration(*seconds*float64(time.Second)).Round(unit), note)
	}
	unit, capacity := time.Microsecond, ""
	if work := c.WorkTimeSeconds; work != nil {
		for unit < time.Second && unit.Seconds()*1000 < *work { // Three digits are all that it is known to.
			unit *= 10
		}
		capacity = " # " + words.Number(float64(c.Threads) / *work) + " records/s a replica"
	}
	block.WriteString("consumer:\n")
	duration("workTime", c.WorkTimeSeconds, unit, capacity, "no replica was behind for long enough; raise the load")
	fmt.Fprintf(&block, "  threads: %d\n", c.Threads)
	duration("startup", c.StartupSeconds, 100*time.Millisecond, "", "no replica started")
	duration("commitInterval", c.CommitIntervalSeconds, 50*time.Millisecond, "", "no member committed twice")
	fmt.Fprintf(&block, "  rebalance: %s\n", c.Rebalance)
	return block.String()
}
