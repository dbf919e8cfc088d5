package gitignore

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/pathglob"
)

func FuzzAgreesWithGit(f *testing.F) {
	f.Add("*.o\n!a/*.o\n/b\n")
	f.Add("a/**\n!*/\n[!a]b\r\n\\#c\nc\\ \n")
	f.Add("**/b/\n{a,b}\n?[[:digit:]]\n\\!a\n[a-c].*")
	// Git's versions differ on a**/b, and it gives up on a class that it does not know.
	// A slash within a class is taken for the end of a name here, which no real file meets.
	accidents := regexp.MustCompile(`\x00|[^/*]\*\*+/|\[:|\[.*/.*]`)
	knownClass := regexp.MustCompile(`\[:(digit|alpha|upper|punct|space):]`)
	dir := f.TempDir()
	files := []string{"!a", "#c", ".a", "B", "a.o", "a/a", "a/b/a.o", "a/b/c/b", "a/c.o", "a1", "ab", "b/a/b", "b/bb", "c ", "c\\", "d-]", "{a,b}"}
	git := func(t testing.TB, args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(output)
	}
	write := func(t testing.TB, name, content string) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), fs.ModePerm); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	git(f, "init", "--template=")
	for _, name := range files {
		write(f, name, "")
	}
	f.Fuzz(func(t *testing.T, text string) {
		for line := range strings.SplitSeq(text, "\n") {
			// What git makes of a glob that is not well formed, such as [z-a], is an accident.
			if _, err := pathglob.Compile("x" + withoutExtensions(line) + "x"); err != nil || accidents.MatchString(knownClass.ReplaceAllString(line, "a")) {
				t.Skip()
			}
		}
		write(t, ".gitignore", text)
		listed := strings.Split(git(t, "-c", "core.ignoreCase=false", "ls-files", "-z", "--others", "--exclude-standard"), "\x00")
		rules := Rules(nil).Enter(dir, func(name string) bool { return name == ".gitignore" })
		for _, name := range files {
			ignored := rules.Ignores(path.Join(dir, name), false)
			for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
				ignored = ignored || rules.Ignores(path.Join(dir, folder), true)
			}
			if ignored == slices.Contains(listed, name) {
				t.Fatalf("by %q, %q is ignored: %v, but git says otherwise", text, name, ignored)
			}
		}
	})
}
