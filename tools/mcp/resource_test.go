package mcp

import (
	"context"
	"net/http"
	"testing"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/tools/mcp/mcptest"
)

func TestALinkedResourceCanBeRead(t *testing.T) {
	s := mcptest.New()
	read := func(_ context.Context, request protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
		return []protocol.ResourceContents{protocol.TextResourceContents{URI: request.Params.URI, Text: "its text"}}, nil
	}
	s.AddResource(protocol.NewResource("note://a", "first"), read)
	s.AddResource(protocol.NewResource("note://b", "second"), read)
	s.AddResourceTemplate(protocol.NewResourceTemplate("day://{date}", "days"), read)
	s.AddTool(protocol.NewTool("find"), func(context.Context, protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		return &protocol.CallToolResult{Content: []protocol.Content{protocol.NewResourceLink("day://monday", "Monday", "", "")}}, nil
	})
	for _, handler := range []http.Handler{streamable(s), modernOnly(s)} {
		b := connect(t, Server{Name: "s", URL: serve(t, handler).URL})
		want(t, b.Call("mcp_s__find", args{}), false, "[resource day://monday] Monday", "read_resource")
		want(t, b.Call("mcp_s__read_resource", args{"uri": "day://monday"}), false, "[resource day://monday]\nits text")
		want(t, b.Call("mcp_s__read_resource", args{}), false, "note://a first\nnote://b second\nday://{date} days")
		want(t, b.Call("mcp_s__read_resource", args{"uri": "note://c"}), true, "not found")
	}
}
