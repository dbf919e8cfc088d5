package dsl

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/reference"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

const (
	nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	maxNameLength  = 64
)

func (b *Builder) tool(c *call, name string, table *lua.LTable) {
	f := c.fields(table, reference.Tool.Keys()...)
	if name == "" || len(name) > maxNameLength || strings.Trim(name, nameCharacters) != "" {
		c.fail("the name must be 1 to %d letters, digits, '_' and '-', as providers require", maxNameLength)
	}
	if name == tools.ExitPlanTool {
		c.fail("this built-in tool cannot be replaced")
	}
	tool := luaTool{b, c.atKey("run").function("run", f.get("run")), tools.Spec{
		Name: name, Description: f.string("description"), Schema: tools.Given(schemaOf(f)), ReadOnly: f.flag("read_only"), Source: c.where,
	}}
	b.cfg.Tools = replace(b.cfg.Tools, tools.Tool(tool), func(t tools.Tool) string { return t.Spec().Name })
}

func schemaOf(f fields) json.RawMessage {
	if !f.has("schema") {
		return shorthandSchema(f)
	}
	at := f.atKey("schema")
	if f.has("params") {
		at.fail("give params or schema, not both")
	}
	raw, err := schemaJSON(f)
	var compiled *jsonschema.Resolved
	if err == nil {
		compiled, err = tools.CompileSchema(raw)
	}
	if err != nil {
		at.fail("schema is not a valid JSON Schema: %v", err)
	}
	if compiled.Schema().Type != "object" {
		at.fail(`schema must have type = "object"`)
	}
	return raw
}

// schemaJSON encodes the schema option, in which required = {} means an empty list.
func schemaJSON(f fields) (json.RawMessage, error) {
	raw, err := host.ToJSON(f.subtable("schema"))
	return bytes.ReplaceAll(raw, []byte(`"required":{}`), []byte(`"required":[]`)), err
}

// shorthandSchema reads params such as { id = "integer?: the ticket's number" }.
func shorthandSchema(f fields) json.RawMessage {
	types := []string{"string", "integer", "number", "boolean", "object"}
	schema := jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	params := f.subtable("params")
	items, names := f.split(params)
	if len(items) > 0 {
		f.atKey("params").fail(`params must have named values, as in { path = "string: the file" }`)
	}
	for _, name := range names {
		at := f.atKey("params").atKey(name)
		kind, description, _ := strings.Cut(at.text("params."+name, params.RawGetString(name)), ":")
		kind, optional := strings.CutSuffix(strings.TrimSpace(kind), "?")
		kind, list := strings.CutSuffix(kind, "[]")
		if !slices.Contains(types, kind) {
			at.fail(`params.%s: %v (a list is written "string[]")`, name, suggest.Unknown("type", kind, types))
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
			var text string
			err := t.builder.invoke(ctx, t.run, []json.RawMessage{args}, func(results []lua.LValue) (err error) {
				text, err = textOf(results)
				return err
			})
			return tools.Text(cmp.Or(text, "(no output)")), err
		},
	}, nil
}

// textOf gives a string as it is and anything else as JSON. Lua's way of
// failing, nil and a reason, is an error.
func textOf(results []lua.LValue) (string, error) {
	value := first(results)
	if lua.LVIsFalse(value) && len(results) > 1 && results[1] != lua.LNil {
		return "", errors.New(results[1].String())
	}
	if text, ok := value.(lua.LString); ok || value == lua.LNil {
		return string(text), nil
	}
	encoded, err := host.ToJSON(value)
	if err != nil {
		return "", fmt.Errorf("the returned value cannot be shown: %w", err)
	}
	return string(encoded), nil
}

func (b *Builder) subagent(c *call, name string, table *lua.LTable) {
	f := c.fields(table, reference.Subagent.Keys()...)
	defined := config.Subagent{
		Name: name, Description: f.string("description"), Model: f.string("model"), System: f.string("system"),
		MaxSteps: int(f.amount("max_steps")), Source: c.where,
	}
	if f.has("tools") {
		defined.Tools = append([]string{}, f.strings("tools")...)
	}
	b.cfg.Subagents = replace(b.cfg.Subagents, defined, func(s config.Subagent) string { return s.Name })
}

func (b *Builder) mcpServer(c *call, name string, table *lua.LTable) {
	f := c.fields(table, reference.Server.Keys()...)
	server := mcp.Server{
		Name: name, Command: f.string("command"), Args: f.strings("args"), Env: f.stringMap("env"), Dir: b.base,
		URL: f.string("url"), Headers: f.stringMap("headers"), Disabled: f.has("enabled") && !f.flag("enabled"),
		Timeout: f.seconds("timeout"), CallTimeout: f.seconds("call_timeout"), Source: c.where, Own: b.own,
	}
	switch _, badURL := mcp.ParseURL(server.URL); {
	case server.Disabled:
	case server.Command == "" && server.URL == "":
		c.fail("command is missing, or url for a remote server")
	case server.Command != "" && (f.has("url") || f.has("headers")), server.URL != "" && (f.has("args") || f.has("env")):
		c.fail("give command with args and env, or url with headers, not some of each")
	case server.URL != "" && badURL != nil:
		f.atKey("url").fail("%v", badURL)
	case strings.Contains(server.Command, "/"):
		server.Command = b.abs(server.Command)
	}
	b.cfg.Servers = mcp.Merge(b.cfg.Servers, server)
}
