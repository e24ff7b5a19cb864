package app

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/expect"
)

func TestWatchRefusesBadInputBeforeItRecords(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("KUBECONFIG", "none")
	if err := os.WriteFile("file", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string]string{"--expect=": "--expect is empty", "--out=file/out": "--out: "} {
		var out bytes.Buffer
		code := cli.Run(t.Context(), New(), []string{"watch", "--context=c", "orders", flag}, cli.Streams{Out: &out, Err: &out})
		if code != exit.BadInput || !strings.Contains(out.String(), want) {
			t.Errorf("%s: exit %d, and\n%s", flag, code, &out)
		}
	}
}

func TestAWatchThatBrokeOffCanBeJudgedAgain(t *testing.T) {
	run := &record.Run{Setup: record.Setup{Seconds: 30}}
	run.Seconds, run.CutShort = 30, "the broker has failed"
	c := watchCommand{duration: 100 * time.Second}
	c.judge(run, []record.Expectation{{Kind: record.ExpectLag, To: 100, Max: new(5.0)}}, false)

	const want = "The run ended after 30 s of 100 s: the broker has failed."
	if err := expect.JudgeStored(run); err != nil || run.Cause != want {
		t.Errorf("got %q (%v), want %q", run.Cause, err, want)
	}
}
