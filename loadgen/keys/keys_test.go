package keys_test

import (
	"math"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/keys"
)

func TestSharesPredictWherePickedKeysLand(t *testing.T) {
	const partitions, records = 12, 100_000
	for _, text := range []string{"uniform:5", "uniform:1M", "zipf:3", "zipf:1000", "zipf:1G", "hot:80%", "hot:1"} {
		distribution, err := keys.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		picker, partitioner := distribution.Picker(1), kgo.StickyKeyPartitioner(nil).ForTopic("")
		var got [partitions]float64
		var record kgo.Record
		for n := range int64(records) {
			record.Key = picker.Append(record.Key[:0], n)
			got[partitioner.Partition(&record, partitions)] += 1.0 / records
		}
		for partition, want := range distribution.Shares(partitions) {
			if math.Abs(got[partition]-want) > 0.006 {
				t.Errorf("%s: partition %d got %.4f of the records, predicted %.4f", text, partition, got[partition], want)
			}
		}
	}
}

func TestRecordsWithoutKeysSpreadEvenly(t *testing.T) {
	for _, share := range (keys.Distribution{}).Shares(4) {
		if share != 0.25 {
			t.Errorf("got a share of %v", share)
		}
	}
}

func TestBadKeysAreRefused(t *testing.T) {
	for _, text := range []string{"random", "none:3", "uniform", "uniform:0", "zipf:1.5", "hot:0", "hot:80", "hot:NaN"} {
		if _, err := keys.Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"none", "uniform:1k", "zipf:5000", "hot:80%"} {
		f.Add(text, int64(7))
	}
	f.Fuzz(func(t *testing.T, text string, record int64) {
		distribution, err := keys.Parse(text)
		if err != nil || !distribution.Keyed() {
			return
		}
		if key := string(distribution.Picker(1).Append(nil, record)); strings.Trim(key, "0123456789") != "key-" {
			t.Errorf("record %d has the key %q", record, key)
		}
		if shares := distribution.Shares(2); math.Abs(shares[0]+shares[1]-1) > 1e-6 {
			t.Errorf("the shares are %v", shares)
		}
	})
}
