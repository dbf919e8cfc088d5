package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/internal/suggest"
	"agentrc/internal/text"
)

// Prompt is a message that a server writes for the user to send.
type Prompt struct {
	// Name is SERVER:PROMPT, and Usage its arguments, as in "CITY [STATE]".
	Name, Usage, Description string
}

// word makes a name one word of plain text.
func word(name string) string { return strings.ReplaceAll(text.OneLine(name), " ", "-") }

func (c *connection) promptOf(listed entry) Prompt {
	var usage []string
	for _, argument := range listed.Arguments {
		if name := strings.ToUpper(word(argument.Name)); argument.Required {
			usage = append(usage, name)
		} else {
			usage = append(usage, "["+name+"]")
		}
	}
	return Prompt{word(c.Name) + ":" + word(listed.Name), strings.Join(usage, " "), text.OneLine(listed.Description)}
}

// Prompts returns those that are known so far. It starts nothing and does not wait.
func (s *Set) Prompts() []Prompt {
	var prompts []Prompt
	for _, c := range s.all() {
		if listed := c.listed.Load(); listed != nil {
			for _, prompt := range listed.prompts {
				prompts = append(prompts, c.promptOf(prompt))
			}
		}
	}
	return prompts
}

func (s *Set) prompter(name string) *connection {
	for _, c := range s.all() {
		if strings.HasPrefix(name, word(c.Name)+":") {
			return c
		}
	}
	return nil
}

// MayPrompt reports whether name has the form SERVER:PROMPT for one of
// the servers. The prompt itself may not exist.
func (s *Set) MayPrompt(name string) bool { return s.prompter(name) != nil }

// Expand returns the text of a prompt for which MayPrompt holds. typed has its arguments, in order or as NAME=VALUE.
func (s *Set) Expand(ctx context.Context, name, typed string) (string, error) {
	c := s.prompter(name)
	listed, err := c.currentListing(ctx)
	if listed == nil {
		return "", c.problem(err)
	}
	var names []string
	for _, prompt := range listed.prompts {
		names = append(names, c.promptOf(prompt).Name)
	}
	at := slices.Index(names, name)
	if at < 0 {
		return "", suggest.Unknown("prompt", name, names)
	}
	prompt := listed.prompts[at]
	var request protocol.GetPromptRequest
	request.Params.Name = prompt.Name
	request.Params.Arguments, err = bindArguments(prompt.Arguments, text.Words(typed))
	if err != nil {
		return "", fmt.Errorf("%w; write /%s", err, strings.TrimSpace(name+" "+c.promptOf(prompt).Usage))
	}
	var parts []string
	_, err = c.ask(ctx, func(ctx context.Context, server *client.Client) error {
		answer, err := server.GetPrompt(ctx, request)
		if err != nil {
			return err
		}
		for _, message := range answer.Messages {
			part := c.convert(&protocol.CallToolResult{Content: []protocol.Content{message.Content}})
			if len(part.Images) > 0 {
				part.Text = "[an image is left out]"
			}
			if message.Role == protocol.RoleAssistant {
				part.Text = "Assistant: " + part.Text
			}
			parts = append(parts, part.Text)
		}
		return nil
	})
	if err == nil && len(parts) == 0 {
		err = c.problem(fmt.Errorf("its prompt %q is empty", prompt.Name))
	}
	return strings.Join(parts, "\n\n"), err
}

// bindArguments gives the last argument all the words that are left, so that a sentence needs no quotes.
func bindArguments(wanted []protocol.PromptArgument, words []string) (map[string]string, error) {
	values := map[string]string{}
	words = slices.DeleteFunc(words, func(typed string) bool {
		name, value, named := strings.Cut(typed, "=")
		at := slices.IndexFunc(wanted, func(argument protocol.PromptArgument) bool {
			return strings.EqualFold(argument.Name, name)
		})
		if named && at >= 0 {
			values[wanted[at].Name] = value
		}
		return named && at >= 0
	})
	open := slices.DeleteFunc(slices.Clone(wanted), func(argument protocol.PromptArgument) bool {
		return values[argument.Name] != ""
	})
	for i, argument := range open {
		switch {
		case len(words) == 0 && argument.Required:
			return nil, fmt.Errorf("%s is missing", word(argument.Name))
		case len(words) == 0:
		case i == len(open)-1:
			values[argument.Name], words = strings.Join(words, " "), nil
		default:
			values[argument.Name], words = words[0], words[1:]
		}
	}
	if len(words) > 0 {
		return nil, fmt.Errorf("%q is one argument too many", words[0])
	}
	return values, nil
}
