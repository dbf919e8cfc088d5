package pathglob

import (
	"errors"
	"fmt"
)

// maxAlternatives is how many patterns the braces of one may stand for.
const maxAlternatives = 64

// expandBraces returns the patterns with no braces that pattern stands for.
func expandBraces(pattern string) ([]string, error) {
	var done []string
	for pending := []string{pattern}; len(pending) > 0; {
		text := pending[0]
		pending = pending[1:]
		marks, err := firstBraces(text)
		if err != nil {
			return nil, err
		}
		if marks == nil {
			done = append(done, text)
			continue
		}
		if len(done)+len(pending)+len(marks)-1 > maxAlternatives {
			return nil, fmt.Errorf("its braces give more than %d alternatives; use a wildcard or several globs", maxAlternatives)
		}
		before, after := text[:marks[0]], text[marks[len(marks)-1]+1:]
		for i := range len(marks) - 1 {
			pending = append(pending, before+text[marks[i]+1:marks[i+1]]+after)
		}
	}
	return done, nil
}

// firstBraces returns the offsets of the first `{`, its own commas and its `}`.
func firstBraces(text string) ([]int, error) {
	var marks []int
	depth := 0
	for i := 0; i < len(text); i += tokenLength(text[i:]) {
		switch {
		case text[i] == '{':
			depth++
			if depth == 1 {
				marks = append(marks, i)
			}
		case text[i] == ',' && depth == 1:
			marks = append(marks, i)
		case text[i] == '}' && depth > 0:
			depth--
			if depth == 0 {
				return append(marks, i), nil
			}
		}
	}
	if depth > 0 {
		return nil, errors.New(`a { is not closed; write \{ for the character itself`)
	}
	return nil, nil
}
