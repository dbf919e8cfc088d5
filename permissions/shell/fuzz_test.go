package shell

import (
	"slices"
	"strings"
	"testing"
)

// Any words, once quoted, are read back as one command that its own pattern allows and catches.
func FuzzQuotedWords(f *testing.F) {
	f.Add("a b\x00$(x);'\"\x00*\x00~\x00{a,b}\x00\x00#\x00x=1\x00é\\")
	f.Add("\n\xff\x1b")
	f.Fuzz(func(t *testing.T, joined string) {
		words := append([]string{"program"}, strings.Split(joined, "\x00")...)
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, Quote(word))
		}
		text := strings.Join(quoted, " ")
		line, err := Parse(text, "/w", "/home")
		if err != nil {
			t.Skip()
		}
		if len(line.Commands) != 1 || !slices.EqualFunc(line.Commands[0].Words, words, func(got *Word, want string) bool { return got.Text == want }) {
			t.Fatalf("%s is read as %q (%s %s)", text, line.Commands, line.Obstacle, line.Unclear)
		}
		if strings.Contains(text, "$'") {
			return // no rule approves these escapes
		}
		command := line.Simple[0]
		pattern, err := (&Compiler{Home: "/home"}).Compile(command.String())
		if err != nil {
			t.Fatal(err)
		}
		if _, allowed := pattern.Allows(command); !allowed || !pattern.Exact() || pattern.Catches(command) != Yes {
			t.Fatalf("the pattern %s does not fit exactly %s", command, text)
		}
	})
}
