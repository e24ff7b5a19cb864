package payload_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/payload"
)

func values(p payload.Payload, seed uint64, count int) []string {
	maker := p.Maker(seed)
	all := make([]string, count)
	for n := range all {
		value, _ := maker.Value(nil, &payload.Record{Number: int64(n), Time: time.UnixMilli(1_800_000_000_123), Key: []byte("key-7")})
		all[n] = string(value)
	}
	return all
}

func TestRandomValuesDependOnTheSeedAlone(t *testing.T) {
	for _, random := range []payload.Random{{Size: 100}, {Size: 13, Fresh: true}, {Size: 1024, Text: true}} {
		first := values(random.Payload(), 1, 500)
		if !slices.Equal(first, values(random.Payload(), 1, 500)) || first[0] == values(random.Payload(), 2, 1)[0] {
			t.Errorf("%+v does not follow its seed", random)
		}
		if len(first[499]) != random.Size || len(slices.Compact(slices.Sorted(slices.Values(first)))) != 500 {
			t.Errorf("%+v has the wrong size, or repeats", random)
		}
	}
}

func TestCompressibilityIsWhatACodecRemoves(t *testing.T) {
	zstd, err := kgo.DefaultCompressor(kgo.ZstdCompression())
	if err != nil {
		t.Fatal(err)
	}
	for _, random := range []payload.Random{{}, {Compressibility: 0.5}, {Compressibility: 0.9}, {Compressibility: 0.6, Text: true}} {
		random.Size, random.Fresh = 1000, true
		batch := strings.Join(values(random.Payload(), 1, 500), "")
		compressed, _ := zstd.Compress(new(bytes.Buffer), []byte(batch))
		if removed := 1 - float64(len(compressed))/float64(len(batch)); math.Abs(removed-random.Compressibility) > 0.03 {
			t.Errorf("%+v: zstd removed %.2f", random, removed)
		}
	}
}

func TestTemplateFields(t *testing.T) {
	p, err := payload.Template(`{"a":{"n":{{seq}}},"t":"{{ time }}","m":{{millis}},"k":"{{key}}","u":"{{uuid}}","i":{{int:-1..1}},"d":{{decimal:-0.5..0.5}},"x":"{{text:40}}","p":"{{pick:a|b}}"}`, false)
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`^{"a":{"n":\d+},"t":"2027-01-15T08:00:00.123Z","m":1800000000123,"k":"key-7",` +
		`"u":"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}","i":(-1|0|1),"d":-?0\.([0-4]\d|50),"x":"[\w-]{40}","p":"[ab]"}$`)
	all := values(p, 1, 100)
	for _, value := range all {
		if !want.MatchString(value) {
			t.Fatalf("got %s", value)
		}
	}
	for _, part := range []string{`"n":99}`, `"i":-1`, `"i":1`, `"p":"a"`, `"p":"b"`} {
		if !strings.Contains(strings.Join(all, ""), part) {
			t.Errorf("%s never occurs", part)
		}
	}
}

func TestBadTemplatesNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":{{sq}}}`: "the fields are", `{"a":{{time}}}`: "needs quotes", `{{seq`: "never closed", `{{int:5..1}}`: "LOW..HIGH",
		`"{{text:0}}"`: "needs a length", `"{{text:999999}}{{text:999999}}"`: "in all", `{{pick:1}}`: "needs choices", ` `: "not JSON",
	} {
		if _, err := payload.Template(text, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSamples(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"a": "\ufeffone\r\n\r\ntwo", "b": "\x00\xff\n", ".hidden": "x"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	lines, err := payload.ReadLines(filepath.Join(dir, "a"))
	if err != nil {
		t.Fatal(err)
	}
	if got := values(lines.InOrder().Framed(258), 1, 3); !slices.Equal(got, []string{"\x00\x00\x00\x01\x02one", "\x00\x00\x00\x01\x02two", "\x00\x00\x00\x01\x02one"}) {
		t.Errorf("got %q", got)
	}
	if got := values(lines.AtRandom(), 1, 20); slices.Equal(got, values(lines.InOrder(), 1, 20)) || !slices.Contains(got, "one") || !slices.Contains(got, "two") {
		t.Errorf("at random, got %q", got)
	}
	if _, err := payload.ReadLines(filepath.Join(dir, "b")); err == nil || !strings.Contains(err.Error(), "b:1 is not UTF-8") {
		t.Errorf("a binary file as lines: got %v", err)
	}
	if files, err := payload.ReadBinary(dir); err != nil || len(files) != 2 || string(files[1]) != "\x00\xff\n" {
		t.Errorf("got %q, %v", files, err)
	}
}

func TestCloudEventsCarryEachKindOfData(t *testing.T) {
	for data, c := range map[payload.Data]struct{ sample, want string }{
		payload.JSON:    {`{"a":1}`, `"datacontenttype":"application/json","data":{"a":1}}`},
		payload.Letters: {`abc`, `"datacontenttype":"text/plain","data":"abc"}`},
		payload.Binary:  {"\x00\xff", `"datacontenttype":"application/octet-stream","data_base64":"AP8="}`},
	} {
		events := values(payload.Event{Type: `say "hi"`, Source: "shop"}.Wrap(payload.Samples{[]byte(c.sample)}.InOrder(), data), 1, 2)
		var event struct {
			SpecVersion, ID, Type, Source string
			Time                          time.Time
		}
		if err := json.Unmarshal([]byte(events[0]), &event); err != nil || !strings.HasSuffix(events[0], c.want) {
			t.Fatalf("got %s, %v", events[0], err)
		}
		if event.SpecVersion != "1.0" || event.Type != `say "hi"` || event.Source != "shop" || event.Time.IsZero() || strings.Contains(events[1], event.ID) {
			t.Errorf("got %s and %s", events[0], events[1])
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`{"a":{{int:1..9}},"b":"{{text:3}}{{pick:x|y}}","c":{{decimal:0..1}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := payload.Template(text, true); err == nil && !slices.Equal(values(p, 2, 3), values(p, 2, 3)) {
			t.Errorf("%q does not follow its seed", text)
		}
	})
}
