package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/permissions"
	"agentrc/tools"
)

// maxName is the longest tool name that every provider accepts.
const maxName = 64

// request asks a server for a result.
type request func(ctx context.Context, server *client.Client, args json.RawMessage) (*protocol.CallToolResult, error)

type tool struct {
	spec   tools.Spec
	server *connection
	send   request
}

func (t *tool) Spec() tools.Spec { return t.spec }

func (t *tool) Prepare(_ *tools.Env, args json.RawMessage) (tools.Action, error) {
	return tools.Action{
		Effects: permissions.Effects{UnknownEffects: true},
		Subject: string(args),
		Run:     func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) { return t.call(ctx, args) },
	}, nil
}

func (t *tool) call(ctx context.Context, args json.RawMessage) (result tools.Result, err error) {
	note, err := t.server.ask(ctx, func(ctx context.Context, c *client.Client) error {
		answer, err := t.send(ctx, c, args)
		if err == nil {
			result = t.server.convert(answer)
		}
		return err
	})
	result.Text = withNote(result.Text, note)
	return result, err
}

func callOf(name string) request {
	return func(ctx context.Context, server *client.Client, args json.RawMessage) (*protocol.CallToolResult, error) {
		var call protocol.CallToolRequest
		call.Params.Name, call.Params.Arguments = name, args
		var structured json.RawMessage
		result, err := server.CallTool(context.WithValue(ctx, structuredKey{}, &structured), call)
		if err == nil {
			result.RawStructuredContent = structured
		}
		return result, err
	}
}

// IsToolName reports whether name has the form that a server's tools get.
func IsToolName(name string) bool { return strings.HasPrefix(name, tools.ServerPrefix) }

// uniqueName makes mcp_SERVER__TOOL valid, and adds it to taken. A name that is
// too long or taken ends in a hash of the real one, so it is the same in every session.
func uniqueName(server, tool string, taken map[string]bool) string {
	plain := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, "mcp_"+server+"__"+tool)
	name := plain
	for attempt := 0; len(name) > maxName || taken[name]; attempt++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", server, tool, attempt))
		suffix := fmt.Sprintf("_%x", sum[:4])
		name = plain[:min(len(plain), maxName-len(suffix))] + suffix
	}
	taken[name] = true
	return name
}
