package decide_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the decisions in testdata")

// TestStories replays each file in testdata: an object, a script, and the notable decisions that they lead to. A line
// of script is a time and what the first trigger reads from then on: "lag N" over 12 partitions, "stuck N" for the same
// with commits that stand still, "refused" or "unreachable". The last line is "end". The workload starts at zero and
// follows each decision at once.
func TestStories(t *testing.T) {
	forEachStory(t, "testdata/*.txt", func(t *testing.T, object, script string) string { return tell(t, settings(t, object), script) })
}

// forEachStory compares what play makes of each file's first two parts with its third.
func forEachStory(t *testing.T, pattern string, play func(t *testing.T, object, script string) string) {
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatal("no stories", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			story, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(story.Files[0].Data), string(story.Files[1].Data))
			if *rewrite {
				story.Files[2].Data = []byte(got)
				if err := os.WriteFile(file, txtar.Format(story), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(story.Files[2].Data), got); diff != "" {
				t.Errorf("decisions differ; if they should, run with -rewrite:\n%s", diff)
			}
		})
	}
}

func tell(t *testing.T, s *decide.Settings, script string) string {
	var (
		told     strings.Builder
		scene    []string
		replicas int
	)
	state := decide.NewState(s, noon)
	for line := range strings.Lines(script) {
		words := strings.Fields(line)
		until, err := time.ParseDuration(words[0])
		if err != nil {
			t.Fatal(err)
		}
		for at := state.Next.At.Sub(noon); at < until; at = state.Next.At.Sub(noon) {
			seen := decide.Observation{Time: state.Next.At, Cause: state.Next.Cause, Replicas: decide.Steady(replicas)}
			seen.Triggers = []decide.Reading{stage(scene, at)}
			d := decide.Step(s, state, &seen)
			if replicas = d.Replicas; d.Notable {
				fmt.Fprintf(&told, "%v %s %d -> %d %s\n    %s\n", at, d.Cause, d.From, d.Replicas, d.Rule, strings.Join(d.Words(), "\n    "))
			}
		}
		scene = words[1:]
	}
	return told.String()
}

func stage(scene []string, at time.Duration) decide.Reading {
	switch scene[0] {
	case "refused":
		return decide.Reading{Err: errRefused}
	case "unreachable":
		return decide.Reading{Err: decide.ErrUnreachable}
	}
	lag, _ := strconv.ParseInt(scene[1], 10, 64)
	reading := spread(12, lag)
	for i := range reading.Partitions {
		if p := &reading.Partitions[i]; scene[0] != "stuck" {
			p.End, p.Committed = p.End+at.Milliseconds(), p.Committed+at.Milliseconds()
		}
	}
	return reading
}
