package mcp

import (
	"context"
	"errors"
	"testing"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/tools/mcp/elicit"
	"agentrc/tools/mcp/mcptest"
	"agentrc/tools/tooltest"
)

// slowUser says yes to everything, after a while.
type slowUser struct {
	elicit.User
	delay  time.Duration
	opened chan string
}

func (u slowUser) Decide(ctx context.Context, _, _ string, _ []elicit.Choice) (string, error) {
	select {
	case <-time.After(u.delay):
		return "y", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (u slowUser) Open(address string) { u.opened <- address }

func connectUser(t *testing.T, user elicit.User, declared Server) *tooltest.Bench {
	b := tooltest.New(t)
	options := optionsOf(b)
	options.User, declared.Name = user, "s"
	set := NewSet([]Server{declared}, options)
	t.Cleanup(set.Close)
	var problems []error
	b.Tools, problems = set.Tools(t.Context())
	must(t, errors.Join(problems...))
	return b
}

func TestTheUsersTimeIsNotTheCalls(t *testing.T) {
	t.Parallel()
	s := mcptest.New()
	mcptest.OfferForm(s)
	program := server("real")
	program.Args = []string{"form"}
	for name, declared := range map[string]Server{
		"stdio": program, "http": {URL: serve(t, streamable(s)).URL}, "modern": {URL: serve(t, modernOnly(s)).URL},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			declared.CallTimeout = 2 * time.Second
			b := connectUser(t, slowUser{delay: declared.CallTimeout + time.Second/2}, declared)
			want(t, b.Call("mcp_s__form", args{}), false, `accept {"colour":"red"}`)
		})
	}
}

func TestAPageThatACallNeedsIsOffered(t *testing.T) {
	s := mcptest.New()
	s.AddTool(protocol.NewTool("pay"), func(context.Context, protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		page := protocol.ElicitationParams{Mode: "url", ElicitationID: "1", URL: "https://pay.example/1"}
		return nil, protocol.URLElicitationRequiredError{Elicitations: []protocol.ElicitationParams{page}}
	})
	user := slowUser{opened: make(chan string, 1)}
	b := connectUser(t, user, Server{URL: serve(t, streamable(s)).URL})
	want(t, b.Call("mcp_s__pay", args{}), true, "call it again")
	if len(user.opened) != 1 {
		t.Error("no page was opened")
	}
}

func TestADeathIsNoticedThoughAHelperHoldsTheOutput(t *testing.T) {
	t.Parallel()
	declared := server("fake")
	declared.Command, declared.Args = "bash", []string{"-c", `sleep 600 & exec "$0"`, declared.Command}
	b := connect(t, declared)
	want(t, b.Call("mcp_s__die", args{}), true, "ended (exit status 7); stderr: out of cheese")
	want(t, b.Call("mcp_s__reply", args{"content": []any{}}), false, "[no output]")

	_, problems := open(t, b, script("early", "sleep 600 & exit 3"))
	wantError(t, errors.Join(problems...), "ended (exit status 3)")
}

func TestAProgramMayLaunchTheServerAndExit(t *testing.T) {
	t.Parallel()
	declared := server("fake")
	declared.Command, declared.Args = "bash", []string{"-c", `exec 3<&0; { sleep 1; exec "$0"; } <&3 &`, declared.Command}
	want(t, connect(t, declared).Call("mcp_s__reply", args{"content": []any{}}), false, "[no output]")
}
