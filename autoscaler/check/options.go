package check

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Version is a release of KEDA 2, as 100 times its major number plus its minor one. It is a flag's value.
type Version int

// Latest is the release whose source the rules were read from.
const Latest Version = 220

// release gives version 2.minor.
func release(minor int) Version { return Version(200 + minor) }

var versionPattern = regexp.MustCompile(`^v?2\.(\d{1,2})(\.\w+)?$`)

// Set reads a version such as 2.14 or v2.14.1.
func (v *Version) Set(text string) error {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return errors.New("want a release of KEDA 2, such as 2.14")
	}
	minor, err := strconv.Atoi(parts[1])
	*v = release(minor)
	return err
}

func (v Version) String() string { return fmt.Sprintf("2.%d", v-release(0)) }

// Type names the value in a command's help.
func (Version) Type() string { return "VERSION" }

// Partitions gives topics' partition counts. The entry for "" holds for every topic without its own. It is a flag's
// value.
type Partitions map[string]int

// MaxPartitions is far above what one topic has in practice.
const MaxPartitions = 1_000_000

// Set reads N or TOPIC=N, or several separated by commas.
func (p *Partitions) Set(text string) error {
	if *p == nil {
		*p = Partitions{}
	}
	for item := range strings.SplitSeq(text, ",") {
		topic, digits, named := strings.Cut(item, "=")
		if !named {
			topic, digits = "", item
		}
		count, err := strconv.Atoi(strings.TrimSpace(digits))
		if err != nil || count < 1 || count > MaxPartitions {
			return fmt.Errorf("want N or TOPIC=N, with N from 1 to %d", MaxPartitions)
		}
		(*p)[strings.TrimSpace(topic)] = count
	}
	return nil
}

func (p Partitions) String() string {
	return strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(map[string]int(p)), "map["), "]")
}

// Type names the value in a command's help.
func (Partitions) Type() string { return "[TOPIC=]N" }
