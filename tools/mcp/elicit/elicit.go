// Package elicit puts an MCP server's request for input to the user.
package elicit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/internal/text"
)

// maxMessage bounds the server's words in a question.
const maxMessage = 4 << 10

// ErrNobody is what a User returns if no one can be asked.
var ErrNobody = errors.New("nobody can be asked in this run")

// User is the front end. Each method that asks returns context.Canceled if the user backs out.
type User interface {
	// Decide returns the key of a choice.
	Decide(ctx context.Context, title, body string, choices []Choice) (string, error)
	Pick(ctx context.Context, title string, items []string) (int, error)
	Input(ctx context.Context, prompt string) (string, error)
	Warn(text string)
	// Open shows a web page in the browser.
	Open(address string)
}

// Choice is one answer to a question.
type Choice struct{ Key, Label string }

// The keys of the choices.
const keyYes, keyEdit, keyNo = "y", "e", "n"

var decline = Choice{keyNo, "No, decline"}

// Request is one request of a server.
type Request struct {
	Server string
	protocol.ElicitationParams
	// AwaitVisit holds the answer back until the user is done with a page, for a server that will not wait itself.
	AwaitVisit bool
}

// Ask returns the answer for the server. With an error, that declines or cancels, and the error says why.
func (r Request) Ask(ctx context.Context, user User) (protocol.ElicitationResponse, error) {
	ask := r.fillIn
	if r.Mode == protocol.ElicitationModeURL {
		ask = r.visit
	}
	r.Message = text.Shorten(strings.TrimSpace(r.Message), maxMessage)
	response, err := ask(ctx, user)
	switch {
	case errors.Is(err, context.Canceled):
		response.Action = protocol.ElicitationResponseActionCancel
	case response.Action == "":
		response.Action = protocol.ElicitationResponseActionDecline
	}
	return response, err
}

// fillIn sends nothing that the user has not seen, defaults included.
func (r Request) fillIn(ctx context.Context, user User) (none protocol.ElicitationResponse, _ error) {
	form, err := parseForm(text.JSON(r.RequestedSchema))
	if err != nil {
		return none, fmt.Errorf("its form cannot be shown: %w", err)
	}
	title := fmt.Sprintf("MCP server %q asks for input", r.Server)
	send, edit := Choice{keyYes, "Yes, send this"}, Choice{keyEdit, "Fill it in"}
	choices := []Choice{edit, decline}
	switch {
	case len(form) == 0:
		choices = []Choice{{keyYes, "Yes"}, decline}
	case form.complete():
		choices = []Choice{edit, send, decline}
	}
	for {
		key, err := user.Decide(ctx, title, strings.TrimSpace(r.Message+"\n\n"+form.String()), choices)
		switch {
		case err != nil || key == keyNo:
			return none, err
		case key == keyYes:
			return protocol.ElicitationResponse{Action: protocol.ElicitationResponseActionAccept, Content: form.values()}, nil
		}
		for _, field := range form {
			if err := field.ask(ctx, user); err != nil {
				return none, err
			}
		}
		choices = []Choice{send, {keyEdit, "Change it"}, decline}
	}
}

// visit never fetches the page itself, and opens it only with consent.
func (r Request) visit(ctx context.Context, user User) (none protocol.ElicitationResponse, _ error) {
	page, err := url.Parse(r.URL)
	if err != nil || page.Hostname() == "" || page.Scheme != "https" && page.Scheme != "http" {
		return none, errors.New("what it wants opened is not a web address")
	}
	// Escapes show a host name that only looks like a known one.
	title := fmt.Sprintf("MCP server %q asks you to visit %+q", r.Server, page.Hostname())
	key, err := user.Decide(ctx, title, r.Message+"\n\n"+r.URL, []Choice{{keyYes, "Yes, open it"}, decline})
	if err != nil || key == keyNo {
		return none, err
	}
	user.Open(r.URL)
	if r.AwaitVisit {
		key, err = user.Decide(ctx, "Are you done with the page?", r.URL, []Choice{{keyYes, "Yes, go on"}, decline})
		if err != nil || key == keyNo {
			return none, err
		}
	}
	return protocol.ElicitationResponse{Action: protocol.ElicitationResponseActionAccept}, nil
}
