package enforcement

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/seatbelt"
	"agentrc/permissions"
)

const project = `/Users/a/my "app" (1)`

func profileFor(t *testing.T, writable bool, rules permissions.Rules) string {
	dirs := paths.Dirs{Dir: project, Workspace: project, Home: "/Users/a", ConfigDir: "/Users/a/.config/agent", DataDir: "/Users/a/.local/share/agent"}
	policy, err := permissions.NewPolicy(dirs, rules)
	if err != nil {
		t.Fatal(err)
	}
	scope := seatbelt.Scope{Dirs: dirs, Bounds: policy.Bounds(), Roots: []string{project}, Writable: writable, GitPrograms: []string{project + "/tools/hooks"}}
	if writable {
		scope.Scratch = []string{"/private/tmp/agent-1"}
		scope.Shared = []string{"/private/tmp", "/private/var/folders/a/b/T"}
	}
	return seatbelt.Profile(scope)
}

// form is a word, a string or a list of the profile's language.
type form struct {
	text  string
	items []form
}

func parse(t *testing.T, profile string) []form {
	stack := []form{{}}
	for _, token := range regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[()]|[^\s()]+`).FindAllString(profile, -1) {
		item := form{text: token}
		switch token[0] {
		case '(':
			stack = append(stack, form{})
			continue
		case ')':
			item, stack = stack[len(stack)-1], stack[:len(stack)-1]
		case '"':
			var err error
			if item.text, err = strconv.Unquote(token); err != nil {
				t.Fatalf("%s: %v", token, err)
			}
		}
		stack[len(stack)-1].items = append(stack[len(stack)-1].items, item)
	}
	if len(stack) != 1 {
		t.Fatalf("the brackets do not match:\n%s", profile)
	}
	return stack[0].items
}

// matches judges a filter for a regular file.
func (f form) matches(path string) bool {
	count := 0
	for _, inner := range f.items[1:] {
		if inner.items != nil && inner.matches(path) {
			count++
		}
	}
	switch argument := f.items[1].text; f.items[0].text {
	case "literal":
		return path == argument
	case "subpath":
		return paths.Within(argument, path)
	case "regex":
		return regexp.MustCompilePOSIX(argument).MatchString(path)
	case "require-all":
		return count == len(f.items)-1
	case "require-any":
		return count > 0
	case "require-not":
		return count == 0
	}
	return false
}

// allows reads a profile as Seatbelt is understood to: the last rule that matches decides.
func allows(rules []form, operation, path string) (allowed bool) {
	for _, rule := range rules {
		named, filtered, matched := false, false, false
		for _, item := range rule.items[1:] {
			if item.items != nil {
				filtered, matched = true, matched || item.matches(path)
			} else if prefix, wild := strings.CutSuffix(item.text, "*"); item.text == operation || wild && strings.HasPrefix(operation, prefix) {
				named = true
			}
		}
		if named && (matched || !filtered) {
			allowed = rule.items[0].text == "allow"
		}
	}
	return allowed
}

func TestSeatbeltFiles(t *testing.T) {
	policy := permissions.Rules{
		Protect:  []permissions.Rule{{Pattern: project + "/db/migrations/**"}, {Pattern: project + "/**/*.lock"}},
		DenyDirs: []permissions.Rule{{Pattern: project + "/data/private"}},
	}
	writing, reading := parse(t, profileFor(t, true, policy)), parse(t, profileFor(t, false, policy))
	// r is for reading, w for writing, and u for removing or renaming.
	for want, paths := range map[string]string{
		"rwu": "a.go .env.example go.env id_rsa.pub .git/index .git/refs/heads/config db/a.sql lib/cacert.pem /private/tmp/agent-1/a " +
			"/private/tmp/a /private/var/folders/a/b/T/xcrun_db node_modules/a/key.pem a/node_modules/b/.agentrc.lua",
		"rw-": ".git db data tools .claude",
		"r--": ".git/config .git/hooks/pre-commit .git/commondir .git/modules/a/b/config .git/worktrees/a/config.worktree sub/.GIT/hooks/a tools/hooks/a " +
			".agentrc.lua sub/.MCP.json .agents/hooks.json .claude/skills/a db/migrations db/migrations/1.sql a/b.lock DB/Migrations/2.sql node_modules/a/.git/config " +
			"/Users/a/.zshrc /Users/a/.config/agent/settings.json /private/tmp /private/tmp/com.apple.launchd.a/Listeners /etc/ssl/root.pem",
		"---": ".env app/.ENV.local sample.key id_ed25519 data/private/a /Users/a/.ssh/config /Users/a/other/.env /Users/a/.local/share/agent/a",
	} {
		for path := range strings.FieldsSeq(paths) {
			if path[0] != '/' {
				path = project + "/" + path
			}
			for i, operation := range []string{"file-read-data", "file-write-data", "file-write-unlink"} {
				if got := allows(writing, operation, path); got != (want[i] != '-') {
					t.Errorf("%s %s: allowed is %v", operation, path, got)
				}
				if got := allows(reading, operation, path); got != (want[i] == 'r') {
					t.Errorf("read-only: %s %s: allowed is %v", operation, path, got)
				}
			}
		}
	}
}

func TestSeatbeltTakesEveryStringOfALongPath(t *testing.T) {
	deep := "/Users/a" + strings.Repeat("/node_modules/a-long-name", 20)
	dirs := paths.Dirs{Dir: deep, Workspace: deep, Home: "/Users/a", ConfigDir: "/Users/a/c", DataDir: "/Users/a/d"}
	policy, err := permissions.NewPolicy(dirs, permissions.Rules{Protect: []permissions.Rule{{Pattern: deep + "/db/**"}}})
	if err != nil {
		t.Fatal(err)
	}
	profile := seatbelt.Profile(seatbelt.Scope{Dirs: dirs, Bounds: policy.Bounds(), Roots: []string{deep}, Writable: true})
	for _, text := range regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).FindAllString(profile, -1) {
		if len(text) > 1025 || strings.Contains(text, "-]") {
			t.Errorf("Seatbelt may refuse %s", text)
		}
	}
	// The workspace's own path makes no package of it.
	for name, want := range map[string]bool{"a.go": true, ".agentrc.lua": false, ".env": false, "db/a": false} {
		if got := allows(parse(t, profile), "file-write-data", deep+"/"+name); got != want {
			t.Errorf("%s: allowed is %v", name, got)
		}
	}
}

func TestSeatbeltNetwork(t *testing.T) {
	online := permissions.Rules{SandboxNetwork: &permissions.Rule{}}
	closed, open := profileFor(t, true, permissions.Rules{}), profileFor(t, true, online)
	if !strings.HasPrefix(closed, "(version 1)\n(deny default)\n") || strings.Contains(closed, "*:*") || !strings.Contains(open, "*:*") {
		t.Errorf("got\n%s\nand\n%s", closed, open)
	}
	if reading := profileFor(t, false, online); strings.Contains(reading, "(allow network") {
		t.Errorf("got\n%s", reading)
	}
	for socket, want := range map[string]bool{"/private/var/run/docker.sock": false, project + "/a.sock": false, "/private/tmp/agent-1/a.sock": true} {
		if got := allows(parse(t, open), "network-outbound", socket); got != want {
			t.Errorf("%s: allowed is %v", socket, got)
		}
	}
}
