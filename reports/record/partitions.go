package record

// MaxIntervals bounds Evidence.Intervals, so that a day's run is no harder to store and draw than half an hour's.
const MaxIntervals = 2000

// NoCommit is the committed offset of a partition on which the group has none.
const NoCommit = -1

// Partition names one partition of a topic, by the topic's name in the scenario.
type Partition struct {
	Topic     string `json:"topic"`
	Partition int    `json:"partition"`
}

// Offsets is one reading of one partition.
type Offsets struct {
	Start, End, Committed int64
}

// Lag counts the records that can still be read and are not committed.
func (o Offsets) Lag() int64 { return max(o.End-max(o.Committed, o.Start), 0) }

// Interval is a stretch of the run, from the end of the one before. Its lists follow Evidence.Partitions.
type Interval struct {
	// To is when the interval ended.
	To float64 `json:"to"`
	// Start, End and Committed are the last offsets read in it.
	Start     []int64 `json:"start"`
	End       []int64 `json:"end"`
	Committed []int64 `json:"committed"`
	// PeakLag is the highest lag read in it.
	PeakLag []int64 `json:"peakLag"`
	// Waits holds the waits of the records that were first finished in it.
	Waits Histogram `json:"waits"`
}
