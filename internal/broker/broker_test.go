package broker_test

import (
	"maps"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/lagrig/lagrig/internal/broker"
)

func TestAnUnknownGroupHasNoCommitsAndNoError(t *testing.T) {
	b, err := broker.Start(broker.Config{Topics: []broker.Topic{{Name: "orders", Partitions: 2}}})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	for _, version := range []int16{5, 8, 10} {
		versions := kversion.Stable()
		versions.SetMaxKeyVersion(kmsg.OffsetFetch.Int16(), version)
		client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr()), kgo.MaxVersions(versions))
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		var offsets kadm.Offsets
		offsets.AddOffset("orders", 1, 7, -1)
		if err := kadm.NewClient(client).CommitAllOffsets(t.Context(), "known", offsets); err != nil {
			t.Fatal(err)
		}
		topics := []kmsg.OffsetFetchRequestGroupTopic{{Topic: "orders", Partitions: []int32{1}}}
		req := &kmsg.OffsetFetchRequest{Groups: []kmsg.OffsetFetchRequestGroup{
			{Group: "known", MemberEpoch: -1, Topics: topics}, {Group: "unknown", MemberEpoch: -1, Topics: topics},
		}}
		resp, err := req.RequestWith(t.Context(), client)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]int64{}
		for _, group := range resp.Groups {
			if group.ErrorCode != 0 {
				t.Fatalf("version %d, group %s: error code %d", version, group.Group, group.ErrorCode)
			}
			got[group.Group] = group.Topics[0].Partitions[0].Offset
		}
		if want := map[string]int64{"known": 7, "unknown": -1}; !maps.Equal(got, want) {
			t.Errorf("version %d: got %v, want %v", version, got, want)
		}
	}
}

func TestParseTopic(t *testing.T) {
	if got, err := broker.ParseTopic("orders:12"); err != nil || got != (broker.Topic{Name: "orders", Partitions: 12}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{"orders", ":3", "orders:0", "orders:x", "orders:99999999"} {
		if _, err := broker.ParseTopic(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
