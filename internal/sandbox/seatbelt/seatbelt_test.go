package seatbelt

import (
	"regexp"
	"strings"
	"testing"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
)

const project = `/Users/a/my "app" (1)`

func TestRegexesMatchWhatGlobsDo(t *testing.T) {
	paths := strings.Fields("/a /a/b /a/b/c.go /a.go /ab /a/1 /a/x.y /a/x-y /a+b /a/{x} /ä")
	for text := range strings.FieldsSeq(`/a/** /**/*.go /**.go /a* /a/? /a/[0-9] /a/x[._-]y /a/[!0-9] /a/[[:digit:]] /a{,b} /a{.go,} /{a,ab}/{b,x.y} /a+b /a/\{x\} /ä`) {
		glob, err := pathglob.Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			if regexp.MustCompile("^"+globRegex(text)+"$").MatchString(path) != glob.Match(path) {
				t.Errorf("%s as %s differs on %s", text, globRegex(text), path)
			}
		}
	}
}

func TestAJobWithScratchWritesOnlyThat(t *testing.T) {
	scope := Scope{Dirs: paths.Dirs{Workspace: project, Home: "/Users/a"}, Bounds: &confine.Bounds{Network: true}, Roots: []string{project}}
	const rule = "(allow file-write* (subpath \"/private/tmp/agent-1\"))\n"
	without := Profile(scope)
	scope.Scratch = []string{"/private/tmp/agent-1"}
	if with := Profile(scope); with == without || strings.Replace(with, rule, "", 1) != without {
		t.Errorf("want just %s added, but got:\n%s", rule, with)
	}
}

func TestNetwork(t *testing.T) {
	scope := Scope{Dirs: paths.Dirs{Workspace: project, Home: "/Users/a"}, Bounds: &confine.Bounds{}, Writable: true}
	closed := Profile(scope)
	scope.Bounds.Network = true
	open := Profile(scope)
	if !strings.Contains(closed, loopback) || !strings.Contains(open, network) {
		t.Errorf("got\n%s\nand\n%s", closed, open)
	}
}
