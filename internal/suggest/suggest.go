// Package suggest finds the valid name that a user most likely meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxEdits is the furthest that even a long name may be from its suggestion.
const maxEdits = 4

var separators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

// Nearest returns the valid name closest to name, or "" if none is close enough to be a slip of the hand. Letter case
// and separators cost nothing, so lag_threshold finds lagThreshold. Of equally close names the first wins.
func Nearest(name string, valid []string) string {
	typed := Fold(name)
	best, fewest := "", min(max(1, (len(typed)+1)/3), maxEdits)+1
	for _, candidate := range valid {
		folded := Fold(candidate)
		if gap := len(folded) - len(typed); max(gap, -gap) >= fewest {
			continue
		}
		if edits := distance(typed, folded); edits < fewest {
			best, fewest = candidate, edits
		}
	}
	if best == "" {
		return completion(typed, valid)
	}
	return best
}

// Hint returns ` (did you mean "x"?)` to end a message with, or "" if no valid name is close.
func Hint(name string, valid []string) string {
	if nearest := Nearest(name, valid); nearest != "" {
		return fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return ""
}

// Fold drops letter case and separators, so that lag_threshold and lagThreshold are the same.
func Fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// distance is the edit distance, with two swapped neighbours counting as one edit.
func distance(a, b string) int {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.ComputeDistance(a, b)
}

// completion returns the only valid name that begins with typed, as cooldownPeriod does with cooldown.
func completion(typed string, valid []string) string {
	const shortest = 4
	found := ""
	for _, candidate := range valid {
		if len(typed) >= shortest && strings.HasPrefix(Fold(candidate), typed) {
			if found != "" {
				return ""
			}
			found = candidate
		}
	}
	return found
}
