// Package suggest words the error for a name that does not exist.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxListed  = 8
	maxNameLen = 128
)

// Unknown reports that name is not among the known ones of its kind, with the
// nearest spelling or, failing that, all the choices if they are few.
func Unknown(kind, name string, known []string) error {
	if nearest, ok := Nearest(name, known); ok {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, name, nearest)
	}
	if len(known) > 0 && len(known) <= maxListed {
		choices := strings.Join(slices.Sorted(slices.Values(known)), ", ")
		return fmt.Errorf("unknown %s %q; choose from %s", kind, name, choices)
	}
	return fmt.Errorf("unknown %s %q", kind, name)
}

// Nearest returns the known name that name is most likely a slip for.
func Nearest(name string, known []string) (string, bool) {
	if len(name) > maxNameLen {
		return "", false
	}
	name = strings.ToLower(name)
	tolerance := max(1, len(name)/3)
	best, bestCost := "", tolerance+2
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		lower := strings.ToLower(candidate)
		cost := distance(name, lower)
		// A name cut short or run on is a worse match than one slip, but still a match.
		if min(len(name), len(lower)) >= 3 && (strings.Contains(lower, name) || strings.HasPrefix(name, lower)) {
			cost = min(cost, 2)
		} else if cost > tolerance {
			continue
		}
		// Of two names as near, the one of the same length is the likelier: letters were swapped.
		if cost < bestCost || best != "" && cost == bestCost && len(candidate) == len(name) {
			best, bestCost = candidate, cost
		}
	}
	return best, best != ""
}

// distance counts the insertions, deletions, changes and swaps from a to b.
func distance(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			default:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					cost[i][j] = min(cost[i][j], 1+cost[i-2][j-2])
				}
			}
		}
	}
	return cost[len(a)][len(b)]
}
