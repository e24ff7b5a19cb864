package app

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/scenarios"
)

// desk is what the manual takes its reader to have: a broker, and a folder with the files that the examples name.
// A file called PROGRAM.out is what that program pipes into one of ours.
type desk struct {
	broker, folder string
}

func newDesk(t *testing.T) desk {
	t.Helper()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true") // No example may look for a cloud's credentials.
	server := must(broker.Start(broker.Config{Topics: []broker.Topic{{Name: "orders", Partitions: 6}}}))
	t.Cleanup(server.Close)
	d := desk{broker: server.Addr(), folder: t.TempDir()}
	copyFolder(t, "testdata/manual", d.folder)
	copyFolder(t, filepath.Join(repository, "examples"), filepath.Join(d.folder, "examples"))
	t.Chdir(d.folder)

	manifest := must(os.ReadFile("deploy/scaledobject.yaml"))
	for _, name := range []string{"scaledobject.yaml", "tuned.yaml", "helm.out"} {
		writeFile(t, name, manifest)
	}
	writeFile(t, "deploy.yaml", must(os.ReadFile("examples/own-consumer/deploy.yaml")))
	writeFile(t, "client.properties", []byte("bootstrap.servers="+d.broker))
	d.play(t, `
		lagrig run checkout.yaml --seed 1 --out main
		loadgen --config client.properties --topic orders --rate max --count 10 --shard 0/2 --json > shard-0.json
		loadgen --config client.properties --topic orders --rate max --count 10 --shard 1/2 --json > shard-1.json`)
	writeFile(t, "kubectl.out", slices.Concat(must(os.ReadFile("shard-0.json")), must(os.ReadFile("shard-1.json"))))
	for _, folder := range []string{"pr", "shard-1", "shard-2", "lagrig-out/burst"} {
		copyFolder(t, "main", folder)
	}
	return d
}

func copyFolder(t *testing.T, from, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// play parses each example in a script, and runs those that stay local.
func (d desk) play(t *testing.T, script string) {
	t.Helper()
	eachExample(t, script, func(e example) {
		cmd, err := e.parse()
		switch {
		case err != nil:
			t.Errorf("%s: %v", e, err)
		case !staysLocal(cmd) || strings.Contains(t.Name(), "docs/benchmarks/"): // A benchmark's inputs are large.
			t.Logf("parsed: %s", e)
		default:
			d.run(t, e, cmd)
		}
	})
}

// underWay matches what a command first prints once it has accepted its input and works in real time.
var underWay = regexp.MustCompile(`rate=.* scheduled=|broker is ready|^Reading again`)

// run runs an example on the desk's broker, whichever it names. One that would take long is interrupted once it is
// under way.
func (d desk) run(t *testing.T, e example, parsed *cobra.Command) {
	t.Helper()
	args := slices.Clone(e.args)
	if i := slices.Index(args, "--brokers"); i >= 0 {
		args[i+1] = d.broker
	} else if parsed.Flags().Changed("brokers") {
		t.Fatalf("%s: write --brokers and its value as two words, so that the test can replace it", e)
	}
	if parsed.Name() == "broker" {
		args = append(args, "--port", "0")
	}
	var stdin []byte
	if e.from != "" {
		stdin = must(os.ReadFile(e.from + ".out"))
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stdout, stderr := &bytes.Buffer{}, &onProgress{sign: underWay, call: interrupt}
	// These two are silent for seconds, and tune keeps every core busy meanwhile.
	if parsed.Name() == "tune" || slices.Contains(environmentsOf(parsed), scenarios.Embedded) {
		defer time.AfterFunc(300*time.Millisecond, interrupt).Stop()
	}
	// The exit code of an interrupt would hide bad input, so the command's own error is looked at.
	root := programs[e.program]()
	root.SilenceUsage = true
	root.SetArgs(args)
	root.SetIn(bytes.NewReader(stdin))
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	interrupted := ctx.Err() != nil && exit.CodeOf(err) != exit.BadInput
	showsAFault := exit.CodeOf(err) == exit.Failed && strings.Contains(e.String(), "examples/")
	if err != nil && !interrupted && !showsAFault {
		t.Errorf("%s: %v\n%s%s", e, err, stdout, stderr)
	}
	t.Logf("ran: %s (interrupted: %t)", e, interrupted)
	if e.to != "" {
		writeFile(t, e.to, stdout.Bytes())
	}
}

var (
	wholeScenario = regexp.MustCompile(`(?m)^(load|topics):`)
	wholeObject   = regexp.MustCompile(`(?ms)^kind: ScaledObject$.*^spec:`)
)

func TestManualExamplesWork(t *testing.T) {
	pages := readManual(t)
	for _, program := range programs {
		pages = append(pages, helpPages(t, program())...)
	}
	d := newDesk(t)
	for _, p := range pages {
		t.Run(p.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			copyFolder(t, d.folder, ".")
			for _, script := range p.scripts {
				d.play(t, script)
			}
			for _, text := range p.yaml {
				switch {
				case wholeScenario.MatchString(text):
					if _, err := scenarios.Parse("shown.yaml", []byte(text), nil); err != nil {
						t.Errorf("%v, in\n%s", err, text)
					}
				case wholeObject.MatchString(text):
					writeFile(t, "shown.yaml", []byte(text))
					d.play(t, "lagrig check shown.yaml")
				}
			}
		})
	}
}
