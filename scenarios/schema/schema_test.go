package schema

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
	"github.com/lagrig/lagrig/scenarios/baseline"
	"github.com/lagrig/lagrig/scenarios/expect"
)

var update = flag.Bool("update", false, "rewrite docs/schemas")

// wording is left out of the comparison, so that a reworded comment fails no build.
var wording = regexp.MustCompile(`,?\n *"description": ".*"|,`)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPublishedSchemasAreCurrent(t *testing.T) {
	t.Chdir("../..")
	comments := must(Comments())
	for name, schema := range map[string]*jsonschema.Schema{"scenario": Scenario(comments), "result": Result(comments)} {
		path := "docs/schemas/" + name + ".schema.json"
		generated := append(must(json.MarshalIndent(schema, "", "  ")), '\n')
		if *update {
			if err := os.WriteFile(path, generated, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(wording.ReplaceAll(must(os.ReadFile(path)), nil), wording.ReplaceAll(generated, nil)) {
			t.Errorf("%s is out of date: run go generate ./scenarios/schema", path)
		}
	}
}

func compile(schema *jsonschema.Schema) *validator.Schema {
	compiler := validator.NewCompiler()
	if err := compiler.AddResource("schema.json", decode(must(json.Marshal(schema)))); err != nil {
		panic(err)
	}
	return compiler.MustCompile("schema.json")
}

func decode(text []byte) any { return must(validator.UnmarshalJSON(bytes.NewReader(text))) }

func fromYAML(text []byte) any {
	var value map[string]any
	if yaml.Unmarshal(text, &value) != nil || value["expect"] == nil {
		return nil
	}
	return decode(must(json.Marshal(value)))
}

func TestEveryScenarioInTheCheckoutIsValid(t *testing.T) {
	schema, found := compile(Scenario(nil)), 0
	for _, root := range []string{"../bundled", "../../examples"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if !strings.HasSuffix(path, ".yaml") {
				return err
			}
			if scenario := fromYAML(must(os.ReadFile(path))); scenario != nil {
				if found++; schema.Validate(scenario) != nil {
					t.Errorf("%s: %v", path, schema.Validate(scenario))
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found < 4 {
		t.Errorf("found only %d scenarios", found)
	}
}

func TestScenarioSchemaCatchesMistakes(t *testing.T) {
	schema := compile(Scenario(nil))
	for text, valid := range map[string]bool{
		"{load: {rate: 500}, expect: [drainSeconds: {max: 1m}], baseline: {tolerance: 5%}}":   true,
		"{expect: [lost: {max: 0}], baseline: {tolerance: {peakLag: off, lost: {floor: 3}}}}": true,
		"{expect: []}":                                        false,
		"{expect: [lots: {max: 0}]}":                          false,
		"{expect: [reaches: {replicas: 2}]}":                  false,
		"{expect: [lost: {max: 0}], topic: {partition: 3}}":   false,
		"{expect: [lost: {max: 0}], consumer: {workTime: 5}}": false,
		"{expect: [lost: {max: 0}], env: prod}":               false,
	} {
		if err := schema.Validate(fromYAML([]byte(text))); (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWrittenResultsAreValid(t *testing.T) {
	gated, base, cutShort := recordtest.Burst(), recordtest.Burst(), recordtest.Burst()
	expect.Judge(base)
	if err := baseline.Gate(gated, base); err != nil {
		t.Fatal(err)
	}
	cutShort.Evidence, cutShort.Setup.Clocks = record.Evidence{CutShort: "interrupted"}, nil
	expect.Judge(cutShort)

	schema := compile(Result(nil))
	for _, run := range []*record.Run{gated, cutShort} {
		dir := t.TempDir()
		must(reports.Write(dir, reports.Result{Run: run}))
		text := must(os.ReadFile(filepath.Join(dir, "result.json")))
		if err := schema.Validate(decode(text)); err != nil {
			t.Error(err)
		}
		if schema.Validate(decode(bytes.Replace(text, []byte(`"findings": []`), []byte(`"findings": null`), 1))) == nil {
			t.Error("a list that is null is valid")
		}
	}
}
