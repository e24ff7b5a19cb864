package curves

import (
	"fmt"

	"github.com/lagrig/lagrig/reports/record"
)

// Heat is the lag by partition. Where there are more partitions or intervals than can be told apart on a screen,
// a cell holds the highest of those that it covers.
type Heat struct {
	// Rows names the partitions in each row.
	Rows []string `json:"rows"`
	// To is when each column ends.
	To []float64 `json:"to"`
	// Lag holds a list of rows for each column.
	Lag [][]int64 `json:"lag"`
}

// HeatOf returns the run's lag by partition.
func HeatOf(run *record.Run) Heat {
	const maxRows, maxColumns = 128, 1000
	partitions := len(run.Partitions)
	perRow, perColumn := (partitions+maxRows-1)/maxRows, (len(run.Intervals)+maxColumns-1)/maxColumns
	var heat Heat
	for first := 0; first < partitions; first += perRow {
		name := partitionName(run, first)
		if last := min(first+perRow, partitions) - 1; last > first {
			name += "–" + partitionName(run, last)
		}
		heat.Rows = append(heat.Rows, name)
	}
	for i := range run.Intervals {
		if i%perColumn == 0 {
			heat.To, heat.Lag = append(heat.To, 0), append(heat.Lag, make([]int64, len(heat.Rows)))
		}
		heat.To[i/perColumn] = run.Intervals[i].To
		column := heat.Lag[i/perColumn]
		for p, lag := range run.Intervals[i].PeakLag {
			column[p/perRow] = max(column[p/perRow], lag)
		}
	}
	return heat
}

func partitionName(run *record.Run, p int) string {
	if partition := run.Partitions[p]; len(run.Setup.Topics) > 1 {
		return fmt.Sprintf("%s/%d", partition.Topic, partition.Partition)
	}
	return fmt.Sprint(run.Partitions[p].Partition)
}
