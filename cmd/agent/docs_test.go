package main

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"agentrc/lua/reference"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

func readDoc(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestDocsReferenceIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile("../../docs/reference.md", []byte(reference.Page()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readDoc(t, "docs/reference.md") != reference.Page() {
		t.Error("docs/reference.md is out of date; run go test ./cmd/agent -run Docs -update")
	}
}

func TestDocsNameEveryFlagAndCommand(t *testing.T) {
	r := newRig(t)
	newInvocation().flags.VisitAll(func(flag *pflag.Flag) { r.wantIn(readDoc(t, "docs/cli.md"), "--"+flag.Name) })
	help, _, _ := r.run("-p", "/help")
	commands := regexp.MustCompile(`(?m)^  (/[\w-]+)`).FindAllStringSubmatch(help, -1)
	if len(commands) == 0 {
		t.Fatalf("no commands in %q", help)
	}
	skills := r.runTo(0, "-p", "/skills")
	for _, command := range commands {
		if !strings.Contains(skills, "  "+command[1]+" ") && !strings.Contains(readDoc(t, "docs/terminal.md"), "`"+command[1]) {
			t.Errorf("docs/terminal.md does not name %s", command[1])
		}
	}
}

func TestDocsLuaLoads(t *testing.T) {
	for _, page := range manualPages(t) {
		var rc string
		for _, block := range regexp.MustCompile("(?s)```lua\n(.*?)```").FindAllStringSubmatch(readDoc(t, page), -1) {
			if slices.Contains(followedPages, page) && namedFile(block[1]) != "" {
				continue
			}
			r := newRig(t)
			// Tests must pass against the configuration that the page showed last.
			command := []string{"check"}
			if regexp.MustCompile(`(?m)^test\(`).MatchString(block[1]) {
				r.write("page_test.lua", block[1])
				command = []string{"test", "page_test.lua"}
			} else {
				rc = block[1]
			}
			r.write("~/.agentrc.lua", rc)
			if stdout, stderr, status := r.run(command...); status != 0 {
				t.Errorf("%s:\n%s%s%s", page, block[1], stdout, stderr)
			}
		}
	}
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	link, code := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile("(?s)```.*?```")
	for _, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(readDoc(t, page), ""), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			heading := `(?mi)^#+ \W*` + strings.Join(strings.Split(regexp.QuoteMeta(match[2]), ""), `[^\w\n]*`) + `\W*$`
			heading = strings.ReplaceAll(heading, "-", "[ -]")
			if _, err := os.Stat(filepath.Join("../..", target)); err != nil || match[2] != "" && !regexp.MustCompile(heading).MatchString(readDoc(t, target)) {
				t.Errorf("%s: nothing is at %s", page, match[0][1:])
			}
		}
	}
}

func TestDocsIndexHasEveryPage(t *testing.T) {
	for _, page := range manualPages(t) {
		if strings.HasPrefix(page, "docs/") && !strings.Contains(readDoc(t, "README.md"), "]("+page+")") {
			t.Errorf("README.md does not link %s", page)
		}
	}
}
