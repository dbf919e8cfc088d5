package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/client"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/internal/text"
)

const (
	// maxListed bounds a server's tools, its prompts and the pages of either.
	maxListed = 5000
	maxGuide  = 4 << 10
)

// listing is what a server offered at one time. It is never changed.
type listing struct {
	tools, prompts []entry
	// guide is the server's instructions.
	guide     string
	resources bool
}

// entry is a tool, a prompt or a resource as its server lists it.
type entry struct {
	Name        string                    `json:"name"`
	Description string                    `json:"description"`
	InputSchema json.RawMessage           `json:"inputSchema"`
	Arguments   []protocol.PromptArgument `json:"arguments"`
	URI         string                    `json:"uri"`
	URITemplate string                    `json:"uriTemplate"`
}

// list asks what the server offers now.
func (c *connection) list(ctx context.Context, l *link) error {
	l.changed.Store(false)
	guide := text.Shorten(c.options.Launcher.Secrets.Mask(l.guide), maxGuide)
	next := listing{guide: guide, resources: l.offered.Resources != nil}
	var err error
	next.tools, err = readPages(ctx, l.client, "tools")
	if err != nil && (l.offered.Tools != nil || !errors.Is(err, protocol.ErrMethodNotFound)) {
		return err
	}
	disabled := func(tool entry) bool { return slices.Contains(c.DisabledTools, tool.Name) }
	next.tools = slices.DeleteFunc(next.tools, disabled)
	if l.offered.Prompts != nil {
		// A failure to list the prompts must not cost the server its tools.
		limited, cancel := context.WithTimeout(ctx, c.Timeout/2)
		defer cancel()
		next.prompts, _ = readPages(limited, l.client, "prompts")
	}
	c.listed.Store(&next)
	return nil
}

// readPages reads the pages as they were sent. The library's own reading rewrites
// schemas, and loses every tool over one odd schema or a cursor that repeats.
func readPages(ctx context.Context, server *client.Client, what string) ([]entry, error) {
	byName := map[string]entry{}
	var request protocol.PaginatedRequest
	for asked := map[protocol.Cursor]bool{}; !asked[request.Params.Cursor]; {
		asked[request.Params.Cursor] = true
		raw, err := fetchPage(ctx, server, what, request)
		if raw == nil {
			return nil, err
		}
		var page struct {
			Tools, Prompts, Resources, ResourceTemplates []entry
			NextCursor                                   protocol.Cursor
		}
		if err := json.Unmarshal(raw, &page); err != nil {
			return nil, fmt.Errorf("its list of %s is malformed: %w", what, err)
		}
		for _, listed := range slices.Concat(page.Tools, page.Prompts, page.Resources, page.ResourceTemplates) {
			byName[listed.URI+listed.URITemplate+listed.Name] = listed
		}
		if len(byName) > maxListed || len(asked) > maxListed {
			return nil, fmt.Errorf("it lists over %d %s, or as many pages", maxListed, what)
		}
		// After the last page this is the first one's cursor again: the empty one.
		request.Params.Cursor = page.NextCursor
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		entries = append(entries, byName[name])
	}
	return entries, nil
}

// fetchPage returns one page of a list as it was sent. It may do so even with an error, if only the library's own
// reading of the page failed.
func fetchPage(
	ctx context.Context, server *client.Client, what string, page protocol.PaginatedRequest,
) (raw json.RawMessage, err error) {
	ctx = context.WithValue(ctx, rawResultKey{}, &raw)
	switch what {
	case "tools":
		_, err = server.ListToolsByPage(ctx, protocol.ListToolsRequest{PaginatedRequest: page})
	case "prompts":
		_, err = server.ListPromptsByPage(ctx, protocol.ListPromptsRequest{PaginatedRequest: page})
	case "resources":
		_, err = server.ListResourcesByPage(ctx, protocol.ListResourcesRequest{PaginatedRequest: page})
	case "resources/templates":
		_, err = server.ListResourceTemplatesByPage(ctx, protocol.ListResourceTemplatesRequest{PaginatedRequest: page})
	}
	return raw, err
}
