package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	protocol "github.com/mark3labs/mcp-go/mcp"
)

// The tool that a server with resources is given.
const (
	readResource       = "read_resource"
	readResourceHelp   = "Read one of this server's resources by its URI. With no uri, list them."
	readResourceSchema = `{"type":"object","properties":{"uri":{"type":"string"}}}`
)

func fetchResource(ctx context.Context, server *client.Client, args json.RawMessage) (*protocol.CallToolResult, error) {
	var wanted struct{ URI string }
	if err := json.Unmarshal(args, &wanted); err != nil {
		return nil, err
	}
	if wanted.URI == "" {
		return listResources(ctx, server)
	}
	request := protocol.ReadResourceRequest{Params: protocol.ReadResourceParams{URI: wanted.URI}}
	answer, err := server.ReadResource(ctx, request)
	if err != nil {
		return nil, err
	}
	var result protocol.CallToolResult
	for _, contents := range answer.Contents {
		result.Content = append(result.Content, protocol.EmbeddedResource{Resource: contents})
	}
	return &result, nil
}

func listResources(ctx context.Context, server *client.Client) (*protocol.CallToolResult, error) {
	resources, err := readPages(ctx, server, "resources")
	templates, _ := readPages(ctx, server, "resources/templates") // a server may have only one of the two lists
	if err != nil && len(templates) == 0 {
		return nil, err
	}
	var lines []string
	for _, listed := range append(resources, templates...) {
		line := fmt.Sprintf("%s%s %s %s", listed.URI, listed.URITemplate, listed.Name, listed.Description)
		lines = append(lines, strings.TrimSpace(line))
	}
	return protocol.NewToolResultText(strings.Join(lines, "\n")), nil
}
