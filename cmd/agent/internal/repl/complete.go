package repl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
)

// completionSource offers what the end of a draft could become. It is called from any goroutine.
type completionSource func(ctx context.Context, h *host.Host, before string) editor.Completions

// completionSources are asked in turn, until one has an offer.
var completionSources = []completionSource{completeCommand, completePath}

func complete(ctx context.Context, h *host.Host, before string) editor.Completions {
	for _, source := range completionSources {
		if found := source(ctx, h, before); len(found.Items) > 0 {
			return found
		}
	}
	return editor.Completions{}
}

// completeCommand offers the commands that start as typed, and then those with a part that does, as in server:prompt.
func completeCommand(_ context.Context, h *host.Host, before string) editor.Completions {
	typed, marked := strings.CutPrefix(before, "/")
	if !marked || strings.ContainsAny(typed, " \t\n/") {
		return editor.Completions{}
	}
	var exact, starting, others []editor.Completion
	for _, command := range h.Commands() {
		item := editor.Completion{Text: "/" + command.Name, Help: render.Safe(cmp.Or(command.Help, command.Args))}
		switch {
		case command.Name == typed:
			exact = append(exact, item)
		case strings.HasPrefix(command.Name, typed):
			starting = append(starting, item)
		case strings.Contains(command.Name, ":"+typed), strings.Contains(command.Name, "-"+typed):
			others = append(others, item)
		}
	}
	return editor.Completions{Items: slices.Concat(exact, starting, others), Whole: exact != nil, Sends: true}
}

func completePath(ctx context.Context, h *host.Host, before string) editor.Completions {
	if strings.HasPrefix(before, "!") {
		return editor.Completions{}
	}
	start, mentions, whole := h.Files.Complete(ctx, before)
	found := editor.Completions{Start: start, Whole: whole}
	for _, mention := range mentions {
		found.Items = append(found.Items, editor.Completion{Text: mention})
	}
	return found
}
