package human

import (
	"strings"
	"testing"

	"github.com/lagrig/lagrig/reports/record"
)

func TestPercent(t *testing.T) {
	if got := Percent(0.1234); got != "12.3%" {
		t.Errorf("got %q", got)
	}
}

func TestConsumerBlock(t *testing.T) {
	const want = `consumer:
  workTime: 12.3ms # 162 records/s a replica
  threads: 2
  # startup was not measured: no replica started
  commitInterval: 5s
  rebalance: eager
`
	c := record.Calibration{WorkTimeSeconds: new(0.012345), Threads: 2, CommitIntervalSeconds: new(5.01), Rebalance: "eager"}
	if got := ConsumerBlock(c); got != want {
		t.Errorf("got\n%s", got)
	}
	c.WorkTimeSeconds = new(1e300) // A stored record may claim anything.
	if got := ConsumerBlock(c); !strings.Contains(got, "threads: 2") {
		t.Errorf("got\n%s", got)
	}
}
