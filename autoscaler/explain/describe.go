package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lagrig/lagrig/internal/yamldoc"
)

// The columns of kafka-consumer-groups --describe. Their order and number vary with Kafka's version and with
// --verbose, so they are found by name.
const (
	endColumn       = "LOG-END-OFFSET"
	committedColumn = "CURRENT-OFFSET"
	memberColumn    = "CONSUMER-ID"
	blank           = "-"
)

// pasted collects the tables of one paste.
type pasted struct {
	header []string
	// A partition that comes again belongs to a later reading, and pushes its previous one into earlier.
	latest     []Partition
	earlier    map[rowKey]Partition
	index      map[rowKey]int
	members    map[rowKey]Member
	hasMembers bool
}

// parseDescribe reads the tool's tables, and passes over the prompts, warnings and blank lines around them.
func parseDescribe(name, text string) (*State, error) {
	p, number := pasted{earlier: map[rowKey]Partition{}, index: map[rowKey]int{}, members: map[rowKey]Member{}}, 0
	for line := range strings.Lines(text) {
		number++
		if err := p.line(strings.Fields(line)); err != nil {
			return nil, yamldoc.Problems{{File: name, Line: number, Cause: err.Error()}}.Err()
		}
	}
	if p.latest == nil {
		return nil, yamldoc.Problems{{File: name, Cause: "the table of kafka-consumer-groups has no rows, or its columns are not separated by spaces"}}.Err()
	}
	state := &State{Partitions: p.latest}
	if len(p.earlier) > 0 {
		state.Earlier = &Earlier{}
	}
	for _, partition := range p.latest {
		if before, found := p.earlier[partition.key()]; found {
			state.Earlier.Partitions = append(state.Earlier.Partitions, before)
		}
	}
	if p.hasMembers {
		state.Members = []Member{}
		seen := map[Member]bool{{}: true}
		for _, partition := range p.latest {
			if member := p.members[partition.key()]; !seen[member] {
				seen[member], state.Members = true, append(state.Members, member)
			}
		}
	}
	return state, nil
}

func (p *pasted) line(cells []string) error {
	if slices.Contains(cells, endColumn) {
		for _, column := range []string{"TOPIC", "PARTITION", committedColumn} {
			if !slices.Contains(cells, column) {
				return fmt.Errorf("the header has no %s column", column)
			}
		}
		p.header, p.hasMembers = cells, p.hasMembers || slices.Contains(cells, memberColumn)
		return nil
	}
	cell := func(column string) string {
		if i := slices.Index(p.header, column); i >= 0 && i < len(cells) && cells[i] != blank {
			return cells[i]
		}
		return ""
	}
	id, err := strconv.ParseInt(cell("PARTITION"), 10, 32)
	if err != nil {
		if isOffset(cell(committedColumn)) && isOffset(cell(endColumn)) {
			return errors.New("this row does not fit the header's columns")
		}
		return nil // Not a row, or that of a member without partitions.
	}
	row := Partition{Group: cell("GROUP"), Topic: cell("TOPIC"), ID: int32(id)}
	if row.End, err = strconv.ParseInt(cell(endColumn), 10, 64); err != nil {
		return fmt.Errorf("the row has no number under %s; the broker did not answer for it, or the paste is cut off", endColumn)
	}
	if text := cell(committedColumn); text != "" && text != "unknown" {
		committed, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return fmt.Errorf("%s is neither a number nor %s", committedColumn, blank)
		}
		row.Committed = &committed
	}
	if fault := row.fault(); fault != "" {
		return errors.New(fault)
	}
	if lag := cell("LAG"); row.Committed != nil && slices.Contains(p.header, "LAG") && lag != strconv.FormatInt(row.End-*row.Committed, 10) {
		return fmt.Errorf("LAG is not %s less %s; the paste is cut off, or its columns have shifted", endColumn, committedColumn)
	}
	member := Member{}
	if id := cell(memberColumn); id != "" {
		member = Member{Group: row.Group, ID: id, Host: cmp.Or(cell("HOST"), id)}
	}
	p.add(row, member)
	return nil
}

func isOffset(text string) bool {
	_, err := strconv.ParseUint(text, 10, 63)
	return err == nil
}

func (p *pasted) add(row Partition, member Member) {
	p.members[row.key()] = member
	if i, again := p.index[row.key()]; again {
		p.earlier[row.key()], p.latest[i] = p.latest[i], row
		return
	}
	p.index[row.key()], p.latest = len(p.latest), append(p.latest, row)
}
