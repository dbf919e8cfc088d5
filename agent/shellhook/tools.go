package shellhook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/command"
)

// tool is one of the agent's tools, as Claude Code's scripts know it.
type tool struct {
	ours string
	// claude holds its names there, the present one first. It is empty for a Lua tool.
	claude []string
	// renamed gives Claude Code's names for those arguments that differ.
	renamed map[string]string
}

func builtinTools() []tool {
	filePath := map[string]string{"path": "file_path"}
	return []tool{
		{tools.CommandTool, []string{"Bash"}, map[string]string{"unsandboxed": "dangerouslyDisableSandbox"}},
		{tools.ReadTool, []string{"Read"}, filePath},
		{tools.WriteTool, []string{"Write"}, filePath},
		{tools.EditTool, []string{"Edit"}, filePath},
		{tools.ListTool, []string{"Glob"}, nil},
		{tools.GrepTool, []string{"Grep"}, nil},
		{tools.TaskTool, []string{"Agent", "Task"}, nil},
		{tools.FetchTool, []string{"WebFetch"}, nil},
		{tools.WebSearchTool, []string{"WebSearch"}, nil},
		{tools.ExitPlanTool, []string{"ExitPlanMode"}, nil},
	}
}

func claudeToolNames() (names []string) {
	for _, t := range builtinTools() {
		names = append(names, t.claude...)
	}
	return names
}

// ToolNames gives this agent's tools by Claude Code's names for them.
func ToolNames() map[string]string {
	// Scripts see these under our names, since the arguments differ.
	names := map[string]string{
		"MultiEdit": tools.EditTool, "NotebookEdit": tools.EditTool, "LS": tools.ListTool, "Skill": tools.SkillTool,
		"AskUserQuestion": tools.AskTool, "TodoWrite": "write_todos",
	}
	for _, t := range builtinTools() {
		for _, name := range t.claude {
			names[name] = t.ours
		}
	}
	return names
}

// ToolGlobs translates a list of Claude Code's tools. What stands in brackets after a name is dropped.
func ToolGlobs(list []string) []string {
	globs, ours := []string{}, ToolNames()
	for _, item := range list {
		name, _, _ := strings.Cut(item, "(")
		if rest, isMCP := strings.CutPrefix(name, "mcp__"); isMCP {
			name = "mcp_" + rest
			if !strings.Contains(rest, "__") && !strings.HasSuffix(rest, "*") {
				name += "__*"
			}
		}
		globs = append(globs, cmp.Or(ours[name], name))
	}
	return globs
}

func toolNamed(ours string) tool {
	for _, t := range builtinTools() {
		if t.ours == ours {
			return t
		}
	}
	if rest, isMCP := strings.CutPrefix(ours, "mcp_"); isMCP && strings.Contains(rest, "__") {
		return tool{ours: ours, claude: []string{"mcp__" + rest}}
	}
	return tool{ours: ours}
}

// names starts with the one that scripts are given.
func (t tool) names() []string { return append(slices.Clip(t.claude), t.ours) }

func (t tool) isBuiltin() bool { return len(t.claude) > 0 && !strings.HasPrefix(t.ours, "mcp_") }

// arguments are those of one call.
type arguments map[string]json.RawMessage

func (a arguments) text(name string) (text string) {
	_ = json.Unmarshal(a[name], &text) // empty unless it is a string
	return text
}

func (a arguments) rename(from, to string) {
	if value, found := a[from]; found {
		delete(a, from)
		a[to] = value
	}
}

func (a arguments) convertTimeout(convert func(float64) float64) {
	var timeout float64
	if json.Unmarshal(a["timeout"], &timeout) == nil {
		a["timeout"] = text.ReadableJSON(convert(timeout))
	}
}

// toClaude gives a call's arguments as Claude Code would.
func (t tool) toClaude(env *tools.Env, raw string) (arguments, error) {
	args := arguments{}
	if err := json.Unmarshal([]byte(raw), &args); err != nil {
		return nil, err
	}
	for name, value := range args {
		args[name] = respell(value)
	}
	if !t.isBuiltin() {
		return args, nil
	}
	// A guard on paths must not be passed by another spelling of one.
	for _, name := range []string{"path", "cwd"} {
		if path := args.text(name); path != "" {
			args[name] = text.ReadableJSON(env.Abs(path))
		}
	}
	args.convertTimeout(func(timeout float64) float64 { return math.Ceil(command.Seconds(env, timeout) * 1000) })
	for ours, claude := range t.renamed {
		args.rename(ours, claude)
	}
	return args, nil
}

// fromClaude undoes toClaude, and drops the arguments that only Claude Code's tool has.
func (t tool) fromClaude(registry *tools.Registry, given arguments) string {
	args := maps.Clone(given)
	if !t.isBuiltin() {
		return string(text.ReadableJSON(args))
	}
	args.convertTimeout(command.FromMilliseconds)
	for ours, claude := range t.renamed {
		args.rename(claude, ours)
	}
	for _, candidate := range registry.All() {
		var schema struct{ Properties arguments }
		if spec := candidate.Spec(); spec.Name == t.ours && json.Unmarshal(spec.Schema(), &schema) == nil {
			maps.DeleteFunc(args, func(name string, _ json.RawMessage) bool { return schema.Properties[name] == nil })
		}
	}
	return string(text.ReadableJSON(args))
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type fileContent struct {
	FilePath string `json:"filePath"`
	Content  string `json:"content"`
}

// response has the fields that Claude Code's tools answer in.
type response struct {
	Stdout      *string         `json:"stdout,omitempty"`
	Stderr      *string         `json:"stderr,omitempty"`
	Interrupted *bool           `json:"interrupted,omitempty"`
	FilePath    string          `json:"filePath,omitempty"`
	File        *fileContent    `json:"file,omitempty"`
	Content     json.RawMessage `json:"content,omitempty"`
	Success     bool            `json:"success"`
}

// respond gives a result in the shape that it has in Claude Code.
func (t tool) respond(args arguments, output string) json.RawMessage {
	blocks, r := []textBlock{{"text", output}}, response{Success: true}
	name := t.names()[0]
	switch {
	case strings.HasPrefix(name, "mcp__"):
		return text.ReadableJSON(blocks)
	case name == "Bash":
		r.Stdout, r.Stderr, r.Interrupted = &output, new(""), new(false)
	case name == "Read":
		r.File = &fileContent{args.text("file_path"), output}
	case name == "Agent":
		r.Content = text.ReadableJSON(blocks)
	default:
		r.FilePath, r.Content = args.text("file_path"), text.ReadableJSON(output)
	}
	return text.ReadableJSON(r)
}

// resultIn undoes respond. A shape that it does not know is passed on as it is.
func resultIn(raw json.RawMessage) string {
	var (
		text   string
		blocks []textBlock
		r      response
	)
	switch {
	case json.Unmarshal(raw, &text) == nil:
		return text
	case json.Unmarshal(raw, &blocks) == nil:
		texts := make([]string, len(blocks))
		for i, block := range blocks {
			texts[i] = block.Text
		}
		return strings.Join(texts, "\n")
	case json.Unmarshal(raw, &r) != nil:
	case r.Stdout != nil:
		return joinLines(*r.Stdout, *cmp.Or(r.Stderr, new("")))
	case r.File != nil:
		return r.File.Content
	case r.Content != nil:
		return resultIn(r.Content)
	}
	return string(raw)
}

// respell removes needless escapes, with which a model could hide rm
// as \u0072m from a script that greps its input.
func respell(raw json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return raw
	}
	return text.ReadableJSON(value)
}
