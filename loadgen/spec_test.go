package loadgen_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lagrig/lagrig/loadgen"
)

func TestCompileNamesEveryBadField(t *testing.T) {
	for _, c := range []struct {
		spec   loadgen.Spec
		fields []string
	}{
		{loadgen.Spec{}, []string{"rate"}},
		{loadgen.Spec{Rate: "x", Keys: "y", Compression: "z", Size: -1}, []string{"rate", "keys", "compression", "size"}},
		{loadgen.Spec{Rate: "max", Arrivals: "poisson"}, []string{"arrivals"}},
		{loadgen.Spec{Rate: "5", Series: "eu", Gaps: "zero"}, []string{"series", "gaps"}},
		{loadgen.Spec{Rate: "5", Template: "{}", Size: 5}, []string{"size"}},
		{loadgen.Spec{Rate: "5", Template: "@absent.json"}, []string{"template"}},
		{loadgen.Spec{Rate: "5", PayloadFile: "absent", PayloadOrder: "shuffled"}, []string{"payloadOrder", "payloadFile"}},
		{loadgen.Spec{Rate: "5", Compressibility: new(50.0), EventType: "x"}, []string{"compressibility", "eventType"}},
	} {
		_, err := c.spec.Compile(t.TempDir())
		problems, _ := errors.AsType[loadgen.FieldErrors](err)
		var fields []string
		for _, problem := range problems {
			fields = append(fields, problem.Field)
		}
		if !slices.Equal(fields, c.fields) {
			t.Errorf("%+v: got %v, want errors in %v", c.spec, err, c.fields)
		}
	}
}

func TestATraceIsScaledAndStoredWithoutItsFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "day.csv"), []byte("0,100\n600,1K\n1200,1K\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	load, err := loadgen.Spec{Rate: "@day.csv", Speed: 60, Scale: 2}.Compile(dir)
	if err != nil {
		t.Fatal(err)
	}
	if p := load.Profile; p.String() != "200..2000:10s,2000:10s" || p.Due(time.Hour) != 31_000 {
		t.Errorf("got %v with %d records", p, p.Due(time.Hour))
	}
}
