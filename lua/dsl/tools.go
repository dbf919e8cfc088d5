package dsl

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

const (
	nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	maxNameLength  = 64
)

func (b *Builder) tool(c *luaarg.Call, name string, table *lua.LTable) {
	f := c.Fields(table, reference.Tool.Keys()...)
	checkToolName(c, name)
	tool := luaTool{b, c.AtKey("run").Function("run", f.Get("run")), tools.Spec{
		Name: name, Description: f.String("description"), Schema: tools.Given(schemaOf(f)),
		ReadOnly: f.Flag("read_only"), Source: c.Where,
	}}
	b.cfg.Tools = replace(b.cfg.Tools, tools.Tool(tool), func(t tools.Tool) string { return t.Spec().Name })
}

func checkToolName(c *luaarg.Call, name string) {
	if name == "" || len(name) > maxNameLength || strings.Trim(name, nameCharacters) != "" {
		c.Fail("the name must be 1 to %d letters, digits, '_' and '-', as providers require", maxNameLength)
	}
}

func schemaOf(f luaarg.Fields) json.RawMessage {
	if !f.Has("schema") {
		return shorthandSchema(f)
	}
	at := f.AtKey("schema")
	if f.Has("params") {
		at.Fail("give params or schema, not both")
	}
	raw, err := f.Schema()
	var compiled *jsonschema.Resolved
	if err == nil {
		compiled, err = tools.CompileSchema(raw)
	}
	if err != nil {
		at.Fail("schema is not a valid JSON Schema: %v", err)
	}
	if compiled.Schema().Type != "object" {
		at.Fail(`schema must have type = "object"`)
	}
	return raw
}

// shorthandSchema reads params such as { id = "integer?: the ticket's number" }.
func shorthandSchema(f luaarg.Fields) json.RawMessage {
	types := []string{"string", "integer", "number", "boolean", "object"}
	schema := jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	params := f.Subtable("params")
	items, names := f.Split(params)
	if len(items) > 0 {
		f.AtKey("params").Fail(`params must have named values, as in { path = "string: the file" }`)
	}
	for _, name := range names {
		at := f.AtKey("params").AtKey(name)
		kind, description, _ := strings.Cut(at.Text("params."+name, params.RawGetString(name)), ":")
		kind, optional := strings.CutSuffix(strings.TrimSpace(kind), "?")
		kind, list := strings.CutSuffix(kind, "[]")
		if !slices.Contains(types, kind) {
			at.Fail(`params.%s: %v (a list is written "string[]")`, name, suggest.Unknown("type", kind, types))
		}
		property := &jsonschema.Schema{Type: kind}
		if list {
			property = &jsonschema.Schema{Type: "array", Items: property}
		}
		property.Description = strings.TrimSpace(description)
		schema.Properties[name] = property
		if !optional {
			schema.Required = append(schema.Required, name)
		}
	}
	return text.JSON(&schema)
}

type luaTool struct {
	builder *Builder
	run     *lua.LFunction
	spec    tools.Spec
}

func (t luaTool) Spec() tools.Spec { return t.spec }

func (t luaTool) Prepare(_ *tools.Env, args json.RawMessage) (tools.Action, error) {
	return tools.Action{
		Effects: permissions.Effects{UnknownEffects: !t.spec.ReadOnly},
		Subject: string(args),
		Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
			var result tools.Result
			err := t.builder.invoke(ctx, t.run, []json.RawMessage{args}, func(L *lua.LState, results []lua.LValue) (err error) {
				result, err = resultOf(L, results)
				return err
			})
			return result, err
		},
	}, nil
}

func (b *Builder) subagent(c *luaarg.Call, name string, table *lua.LTable) {
	f := c.Fields(table, reference.Subagent.Keys()...)
	defined := config.Subagent{
		Name: name, Description: f.String("description"), Model: f.String("model"), System: f.String("system"),
		MaxSteps: int(f.Amount("max_steps")), Source: c.Where,
	}
	if f.Has("tools") {
		defined.Tools = append([]string{}, f.Strings("tools")...)
	}
	b.cfg.Subagents = replace(b.cfg.Subagents, defined, func(s config.Subagent) string { return s.Name })
}

func (b *Builder) mcpServer(c *luaarg.Call, name string, table *lua.LTable) {
	f := c.Fields(table, reference.Server.Keys()...)
	server := mcp.Server{
		Name: name, Command: f.String("command"), Args: f.Strings("args"), Env: f.StringMap("env"), Dir: b.base,
		URL: f.String("url"), Headers: f.StringMap("headers"), Disabled: f.Has("enabled") && !f.Flag("enabled"),
		Timeout: f.Seconds("timeout"), CallTimeout: f.Seconds("call_timeout"), Source: c.Where, Own: b.own,
	}
	_, badURL := mcp.ParseURL(server.URL)
	switch {
	case server.Disabled:
	case server.Command == "" && server.URL == "":
		c.Fail("command is missing, or url for a remote server")
	case server.Command != "" && (f.Has("url") || f.Has("headers")), server.URL != "" && (f.Has("args") || f.Has("env")):
		c.Fail("give command with args and env, or url with headers, not some of each")
	case server.URL != "" && badURL != nil:
		f.AtKey("url").Fail("%v", badURL)
	case strings.Contains(server.Command, "/"):
		server.Command = b.abs(server.Command)
	}
	b.cfg.Servers = mcp.Merge(b.cfg.Servers, server)
}
