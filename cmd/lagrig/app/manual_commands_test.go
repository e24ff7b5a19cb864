package app

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/command"
	"github.com/lagrig/lagrig/scenarios"
)

var programs = map[string]func() *cobra.Command{
	"lagrig":  New,
	"loadgen": func() *cobra.Command { return command.New(func(loadgen.Spec) {}) },
}

// example is one call of one of the programs in a script.
type example struct {
	program string
	args    []string
	from    string // The program that is piped into it.
	to      string // The file that its output is sent to.
}

func (e example) String() string { return e.program + " " + strings.Join(e.args, " ") }

// eachExample finds the calls in a script, and expands their words in the current folder as a shell would.
func eachExample(t *testing.T, script string, do func(example)) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v, in\n%s", err, script)
	}
	pipedFrom := map[*syntax.Stmt]string{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if pipe, ok := node.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
			pipedFrom[pipe.Y], _ = callOf(pipe.X)
		}
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		program, words := callOf(statement)
		if programs[program] == nil {
			return true
		}
		shell := &expand.Config{Env: expand.ListEnviron("PWD=" + must(os.Getwd())), ReadDir2: os.ReadDir}
		e := example{program: program, args: must(expand.Fields(shell, words...)), from: pipedFrom[statement]}
		for _, redirect := range statement.Redirs {
			if redirect.Op == syntax.RdrOut && redirect.N == nil {
				e.to = redirect.Word.Lit()
			}
		}
		do(e)
		return true
	})
}

// callOf returns the program that a statement calls, by its name, its path or "go run", and the words after that.
func callOf(statement *syntax.Stmt) (program string, args []*syntax.Word) {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", nil
	}
	words := call.Args
	if len(words) > 2 && words[0].Lit() == "go" && words[1].Lit() == "run" {
		words = words[2:]
	}
	return filepath.Base(words[0].Lit()), words[1:]
}

// find returns the subcommand that args name, and the rest of them.
func find(program string, args []string) (*cobra.Command, []string, error) {
	root := programs[program]()
	root.Version = "test"
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd(args...)
	cmd, rest, err := root.Find(args)
	cmd.InitDefaultHelpFlag()
	return cmd, rest, err
}

// parse puts the example through all that cobra checks before it runs a command.
func (e example) parse() (*cobra.Command, error) {
	cmd, rest, err := find(e.program, e.args)
	if err = cmp.Or(err, cmd.ParseFlags(rest)); err != nil || cmd.Flags().Changed("help") {
		return cmd, err
	}
	return cmd, errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// environmentsOf returns where a parsed command would play its scenarios.
func environmentsOf(cmd *cobra.Command) (names []string) {
	env := cmd.Flag("env")
	switch {
	case env == nil:
		return nil
	case env.Changed:
		return []string{env.Value.String()}
	}
	for _, source := range cmd.Flags().Args() {
		if scenario, err := scenarios.Load(source, nil); err == nil { // Running it reports the error.
			names = append(names, scenario.Env)
		}
	}
	return names
}

// What is known to reach nothing but files and the test's own broker. Anything else is only parsed, so that a new
// command or flag cannot make the test call a cluster or a cloud service.
var (
	localCommands = []string{
		"lagrig broker", "lagrig check", "lagrig compare", "lagrig explain", "lagrig init", "lagrig report", "lagrig run",
		"lagrig tune", "loadgen", "loadgen merge",
	}
	localFlags = strings.Fields(`autoscaler baseline brokers config convert count discard drain dry-run duration env fail-on
		group json keda-version keys manifest out partitions port rate replicas runs seed shard size speed state target
		template topic work-time`)
	localEnvironments = []string{scenarios.Sim, scenarios.Embedded}
)

func staysLocal(cmd *cobra.Command) bool {
	local := slices.Contains(localCommands, cmd.CommandPath())
	cmd.Flags().Visit(func(flag *pflag.Flag) { local = local && slices.Contains(localFlags, flag.Name) })
	if cmd.Flags().Changed("config") { // Any other file would name a broker of its own.
		local = local && cmd.Flag("config").Value.String() == "client.properties"
	}
	for _, name := range environmentsOf(cmd) {
		local = local && slices.Contains(localEnvironments, name)
	}
	return local
}

// helpPages returns the examples in the help of cmd and the commands below it, as a page each.
func helpPages(t *testing.T, cmd *cobra.Command) []page {
	if cmd.Runnable() && !cmd.Hidden && cmd.Example == "" {
		t.Errorf("the help of %q has no example", cmd.CommandPath())
	}
	pages := []page{{name: cmd.CommandPath() + " --help", scripts: []string{cmd.Example}}}
	for _, sub := range cmd.Commands() {
		pages = append(pages, helpPages(t, sub)...)
	}
	return pages
}

// A sentence may leave out arguments or put a placeholder for a value, so only its names can be checked.
func TestManualMentionsOnlyCommandsAndFlagsThatExist(t *testing.T) {
	for _, p := range readManual(t) {
		for _, mention := range p.mentions {
			words := strings.Fields(mention)
			if len(words) < 2 || programs[words[0]] == nil {
				continue
			}
			if end := slices.IndexFunc(words, func(word string) bool { return word == "--" || word == "|" }); end >= 0 {
				words = words[:end]
			}
			cmd, _, err := find(words[0], words[1:])
			if err != nil {
				t.Errorf("%s: %s: %v", p.name, mention, err)
			}
			for _, word := range words {
				name, _, _ := strings.Cut(word, "=")
				if name, isFlag := strings.CutPrefix(name, "--"); isFlag && cmd.Flag(name) == nil {
					t.Errorf("%s: %s: there is no flag --%s", p.name, mention, name)
				}
			}
		}
	}
}

func TestManualNeverRunsWhatLeavesTheMachine(t *testing.T) {
	eachExample(t, `
		loadgen sqs --queue-url https://sqs.example/1/jobs --rate 1:1s
		loadgen --config other.properties --topic orders --rate 1:1s
		loadgen -X bootstrap.servers=kafka.example:9092 --topic orders --rate 1:1s
		lagrig run burst --env kind
		lagrig explain --context prod -n shop orders`, func(e example) {
		if cmd, err := e.parse(); err != nil || staysLocal(cmd) {
			t.Errorf("%s: want it parsed and not run; parsing gave %v", e, err)
		}
	})
}
