package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/text"
)

// The ways to sign in.
const (
	bySetup   sdk.AuthMethodId = "setup"
	byChatGPT sdk.AuthMethodId = "chatgpt"
)

// SetupCommand is the subcommand that an editor adds to the agent's arguments, to run guided set-up in a terminal.
const SetupCommand = "setup"

// commandKey names, in _meta, the form of signing in at a terminal that Zed had before the protocol's own.
const commandKey = "terminal-auth"

type terminalCommand struct {
	Label   string   `json:"label"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func authMethods(offers sdk.ClientCapabilities) []sdk.AuthMethod {
	const name, about = "Set up a provider", "Choose a provider and a model, and enter a key"
	meta := sdk.Meta{}
	if program, err := os.Executable(); err == nil && string(offers.Meta[commandKey]) == "true" {
		meta[commandKey] = text.JSON(terminalCommand{name, program, []string{SetupCommand}})
	}
	var methods []sdk.AuthMethod
	switch {
	case offers.Auth.Terminal:
		methods = append(methods, sdk.AuthMethod{Terminal: &sdk.AuthMethodTerminalInline{
			Type: "terminal", Id: bySetup, Name: name, Description: new(about), Args: []string{SetupCommand}, Meta: meta,
		}})
	case len(meta) > 0:
		methods = append(methods, sdk.AuthMethod{Agent: &sdk.AuthMethodAgent{
			Id: bySetup, Name: name, Description: new(about), Meta: meta,
		}})
	}
	return append(methods, sdk.AuthMethod{Agent: &sdk.AuthMethodAgent{
		Id: byChatGPT, Name: "Sign in with ChatGPT", Description: new("Use a ChatGPT plan, by way of the browser"),
	}})
}

func (s *server) authenticate(ctx context.Context, r sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	var none sdk.AuthenticateResponse
	if r.MethodId != bySetup && r.MethodId != byChatGPT {
		return none, invalid("there is no way to sign in called %q", r.MethodId)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.working, cancel)()
	// No session is open, so nobody can be asked, and the project's code stays out.
	options := s.options
	options.SafeMode, options.Trust = true, false
	h, err := host.Open(ctx, options, logged{newThread(ctx, s.editor, client{}), s.log}, nil)
	if err != nil {
		return none, err
	}
	if r.MethodId == byChatGPT {
		err = h.Account().Login(ctx, false)
	}
	if err == nil {
		err = h.Load(ctx)
	}
	if err == nil {
		err = h.ChooseModel(ctx) // which fails while no provider is ready
	}
	return none, errors.Join(err, h.Close())
}

func needsSignIn(err error) bool {
	return errors.Is(err, providers.ErrNoProvider) || errors.Is(err, providers.ErrNoKey) || llm.KindOf(err) == llm.ErrAuth
}

// logged is a UI that prints to the editor's log, where the address to sign in at can be found if no browser opens.
type logged struct {
	*thread
	log io.Writer
}

// Print implements frontend.UI.
func (l logged) Print(text string) { _, _ = fmt.Fprintln(l.log, text) }
