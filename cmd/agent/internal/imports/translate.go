package imports

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/agent/config"
	"agentrc/agent/shellhook"
	"agentrc/internal/jsonc"
	"agentrc/internal/paths"
	"agentrc/internal/text"
)

// Rule is one rule of another agent, as import.Rule in lua/bundled/agent/import/rules.lua describes it.
type Rule struct {
	Verdict, Written, Reason string
	Line                     int
	Targets                  []Target
	Idle, Problem            string
	// Source is its file:line.
	Source string `json:"-"`
}

// Allows tells a rule that needs trust from one that forbids or asks.
func (r Rule) Allows() bool { return r.Verdict == "allow" }

// Target is import.Target.
type Target struct {
	On                 string
	Patterns           []string
	Base               string
	Expression, Unless string
	Loose              bool
	ToolsOnly          bool `json:"tools_only"`
	Tool, Argument     string
}

// input is import.File.
type input struct {
	Text      string            `json:"text,omitempty"`
	Entries   []entry           `json:"entries"`
	Folder    string            `json:"folder"`
	Project   string            `json:"project,omitempty"`
	Workspace string            `json:"workspace"`
	Home      string            `json:"home"`
	Tools     map[string]string `json:"tools"`
}

// entry keeps what a table in Lua would lose: the order of an object's keys, and the lines.
type entry struct {
	Path  []string        `json:"path"`
	Value json.RawMessage `json:"value"`
	Line  int             `json:"line"`
}

// Lua runs the importers.
type Lua interface {
	Translate(ctx context.Context, module string, input json.RawMessage) (json.RawMessage, error)
}

// Translate gives the rules of the file, which has that content.
func (f File) Translate(ctx context.Context, lua Lua, dirs paths.Dirs, content string) ([]Rule, error) {
	if f.Agent == config.Codex {
		return f.translate(ctx, lua, dirs, input{Text: content + "\n"})
	}
	doc, err := jsonc.Parse(dirs.Show(f.Path), []byte(content), text.MaxValues)
	if err != nil {
		return nil, err
	}
	return f.translate(ctx, lua, dirs, input{Entries: entries(doc, doc.Root, []string{})})
}

// TranslateAllowed gives the rules for the allowed-tools of a Markdown file.
func (f File) TranslateAllowed(ctx context.Context, lua Lua, dirs paths.Dirs, allowed []string) ([]Rule, error) {
	var in input
	for _, rule := range allowed {
		in.Entries = append(in.Entries, entry{[]string{"permissions", "allow"}, text.JSON(rule), 1})
	}
	return f.translate(ctx, lua, dirs, in)
}

func (f File) translate(ctx context.Context, lua Lua, dirs paths.Dirs, in input) (rules []Rule, err error) {
	if in.Text == "" && len(in.Entries) == 0 {
		return nil, nil
	}
	in.Folder, in.Project, in.Workspace, in.Home = filepath.Dir(f.Path), f.Project, dirs.Workspace, dirs.Home
	in.Tools = shellhook.ToolNames()
	output, err := lua.Translate(ctx, "agent.import."+f.Agent, text.JSON(in))
	if err == nil && string(output) != "{}" { // which is also an empty list
		err = json.Unmarshal(output, &rules)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dirs.Show(f.Path), err)
	}
	for i, rule := range rules {
		rules[i].Source = fmt.Sprintf("%s:%d", dirs.Show(f.Path), rule.Line)
	}
	return rules, nil
}

func entries(doc *jsonc.Document, value hujson.Value, path []string) (found []entry) {
	switch content := value.Value.(type) {
	case *hujson.Object:
		for _, member := range content.Members {
			found = append(found, entries(doc, member.Value, append(slices.Clip(path), jsonc.Key(member)))...)
		}
	case *hujson.Array:
		for _, element := range content.Elements {
			found = append(found, entries(doc, element, path)...)
		}
	default:
		at := doc.At(value)
		line, _ := strconv.Atoi(at[strings.LastIndexByte(at, ':')+1:])
		found = append(found, entry{path, jsonc.Plain(value), line})
	}
	return found
}
