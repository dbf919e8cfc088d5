package skills

import "strings"

// List splits a value of front matter that lists things: as YAML does, or with commas or spaces.
// What stands in round brackets or braces stays whole, as in Bash(git add:*) and *.{ts,tsx}.
func List(value string) (items []string) {
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		value = value[1 : len(value)-1]
	}
	depth, start := 0, 0
	for i, char := range value + " " {
		switch {
		case char == '(' || char == '{':
			depth++
		case depth > 0 && (char == ')' || char == '}'):
			depth--
		case depth == 0 && (char == ',' || char == ' ') || i == len(value):
			if item := strings.Trim(value[start:i], `"'`); item != "" && item != "-" {
				items = append(items, item)
			}
			start = i + 1
		}
	}
	return items
}
