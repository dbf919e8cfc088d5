package checkpoint

import (
	"os"
	"strings"
	"testing"
)

func TestWhyUncoveredIsTheSameWithOrWithoutACopy(t *testing.T) {
	const ignored, free = "does not cover what git ignores", ""
	for _, test := range []struct {
		name, path, want string
		lower            func(*limits)
	}{
		{name: "source", path: "src", want: free},
		{name: "generated", path: "node_modules", want: free},
		{name: "an empty folder", path: "empty.db", want: free},
		{name: "ignored", path: "data", want: ignored},
		{name: "a folder that holds an ignored file", path: "app", want: ignored},
		{name: "a nested repository", path: "lib", want: ignored},
		{name: "a large file", path: "src", want: ignored, lower: func(l *limits) { l.file = 500 }},
		{name: "a file that gives way", path: "src", want: ignored, lower: func(l *limits) { l.total, l.fileIfFull = 900, 500 }},
		{name: "outside", path: "../other", want: "only the workspace"},
		{name: "too big", path: "src/a", want: "the workspace has over", lower: func(l *limits) { l.entries = 2 }},
		{name: "generated and too big", path: "node_modules", want: free, lower: func(l *limits) { l.entries = 2 }},
		{name: "no room", path: "src/a", want: "too little of the disk", lower: func(l *limits) { l.reserve = 1 << 62 }},
	} {
		for _, mayCopy := range []bool{false, true} {
			r := newRig(t)
			r.sh(`git init -q; git init -q lib; printf 'data\n*.db\n.DS_Store\n' >.gitignore
				mkdir -p src/__pycache__ data app node_modules empty.db; head -c 1000 /dev/zero >src/big
				echo 1 | tee src/a src/.DS_Store src/__pycache__/a.db data/a app/a.db node_modules/a.db ../other`)
			if test.lower != nil {
				test.lower(&r.limits)
			}
			got := r.WhyUncovered(t.Context(), []string{r.path(test.path)}, mayCopy)
			if !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
				t.Errorf("%s, copying %v: got %q, want %q", test.name, mayCopy, got, test.want)
			}
			if _, err := os.Stat(r.dirs.DataDir); !mayCopy && err == nil {
				t.Errorf("%s: a look has stored something", test.name)
			}
		}
	}
}
