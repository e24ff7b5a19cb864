package words

import (
	"math"
	"testing"
)

func TestWords(t *testing.T) {
	for _, tc := range [][2]string{
		{Seconds(0), "0 s"}, {Seconds(0.0123), "12.3 ms"}, {Seconds(0.9999), "1 s"}, {Seconds(45.26), "45.3 s"},
		{Seconds(750), "12m30s"}, {Seconds(86400), "24h"}, {Seconds(3605), "1h0m5s"}, {Seconds(4e6), "46.3 days"},
		{Number(1234567), "1,234,567"}, {Number(0.256), "0.256"}, {Number(math.Copysign(0, -1)), "0"}, {Number(-2.5), "-2.5"},
		{Number(1.0 / 3600), "0.000278"},
		{Count(1, "replica"), "1 replica"}, {Count(0, "replica"), "0 replicas"},
		{Capital("p99 wait"), "p99 wait"}, {Capital("état"), "État"}, {Capital(""), ""},
		{Line("a\x1b[2J\r\nb\u202e"), "a [2J  b "},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}
