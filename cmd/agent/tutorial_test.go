package main

import (
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
)

// followedPages are those whose snippets a test follows from top to bottom.
var followedPages = []string{"docs/tutorial.md", "docs/workflows.md", "docs/testing.md"}

// namedFile returns the file that a Lua snippet's first line names, if it names one.
func namedFile(snippet string) string {
	return strings.TrimSpace(strings.TrimPrefix(regexp.MustCompile(`^-- \S+\.lua\n`).FindString(snippet), "--"))
}

// tutor answers what the snippets ask of a model.
func tutor(request *llmtest.Request) llmtest.Step {
	task, results := taskOf(request), request.ToolResults
	switch {
	case strings.Contains(task, "Summarise this file in one line:\nCopy it freely."):
		return says("Anyone may copy it.")
	case strings.Contains(task, "Use notes") && len(results) == 0:
		return call("notes", "tag", "TODO")
	case strings.Contains(task, "Use notes") && strings.Contains(results[0], "greet by name"):
		return says("Start with the greeting in hello.lua.")
	case strings.Contains(task, "remove its comment: hello.lua:1:") && len(results) == 0:
		return call("edit_file", "path", "hello.lua", "old_string", `"hi") -- TODO: greet by name`, "new_string", `"hi " .. arg[1])`)
	}
	return says("done")
}

func TestDocsSnippetsGiveTheOutputShown(t *testing.T) {
	t.Parallel()
	for _, page := range followedPages {
		r := newRigWith(t, llmtest.StartFunc(tutor))
		for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(readDoc(t, page), -1) {
			switch kind, snippet := block[1], block[2]; {
			case kind == "console":
				r.followAll(snippet)
			case kind == "lua" && namedFile(snippet) != "":
				r.write(namedFile(snippet), r.read(namedFile(snippet))+snippet)
			case kind != "lua" || page == "docs/tutorial.md":
				t.Errorf("%s: nothing runs this snippet:\n%s", page, snippet)
			}
		}
	}
}

func (r *rig) followAll(console string) {
	for _, step := range strings.Split("\n"+console, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		r.follow(line, shown)
	}
}

// follow runs a line, checks its output against the one shown, and stays in the folder where it ends.
func (r *rig) follow(line, shown string) {
	r.Helper()
	output := strings.TrimSpace(r.bash(line + "\npwd >~/folder"))
	r.project = strings.TrimSpace(r.read("~/folder"))
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), `\.\.\.`, ".*")
	if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(output) {
		r.Errorf("$ %s\n%s\n\nbut the page shows:\n%s", line, output, shown)
	}
}
