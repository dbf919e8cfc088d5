package skills

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

const (
	indexTitle = "Skills (activate_skill loads one):"
	// leastDescription is the shortest start of a description that still says something.
	leastDescription = 40
)

// Index names the skills that the model may use, for the system prompt, within
// budget bytes unless that is too few for the title and a count. Descriptions
// are cut short first; then they go, and then the last names do.
func (l *Library) Index(budget int) string {
	skills, _ := l.List()
	skills = slices.DeleteFunc(skills, func(s Skill) bool { return !s.ModelInvocable })
	if len(skills) == 0 {
		return ""
	}
	// The user's own skills go last, since they are the least likely to concern this project.
	rank := [...]int{Bundled: 0, Project: 1, User: 2}
	slices.SortStableFunc(skills, func(a, b Skill) int { return cmp.Compare(rank[a.Scope], rank[b.Scope]) })

	if len(described(skills, leastDescription)) <= budget {
		extra := sort.Search(maxDescription-leastDescription, func(n int) bool {
			return len(described(skills, leastDescription+n+1)) > budget
		})
		return described(skills, leastDescription+extra)
	}
	left := sort.Search(len(skills), func(left int) bool { return len(named(skills, left)) <= budget })
	return named(skills, left)
}

func described(skills []Skill, room int) string {
	var index strings.Builder
	index.WriteString(indexTitle)
	for _, skill := range skills {
		index.WriteString("\n" + skill.Name + ": " + clip(skill.Description, room))
	}
	return index.String()
}

// named lists all but the last left names.
func named(skills []Skill, left int) string {
	var names []string
	for _, skill := range skills[:len(skills)-left] {
		names = append(names, skill.Name)
	}
	if left > 0 {
		names = append(names, fmt.Sprintf("%d more", left))
	}
	return indexTitle + " " + strings.Join(names, ", ") + " (list_skills describes them)"
}
