// Package mcptest is a small, real MCP server for tests, which serve it over
// HTTP, or run their own binary again and have it call Main.
package mcptest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"agentrc/internal/text"
)

func answer(text func(mcp.CallToolRequest) string) server.ToolHandlerFunc {
	return func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(text(call)), nil
	}
}

// New returns a server that lists one item a page. Its tools are echo{text}, which returns the text,
// and getenv{name}, which returns the variable's value or "[unset]". Its prompt is greet{who, tone?}.
func New(options ...server.ServerOption) *server.MCPServer {
	options = append(options, server.WithPaginationLimit(1), server.WithToolCapabilities(true))
	s := server.NewMCPServer("mcptest", "1", options...)
	s.AddTool(mcp.NewTool("echo", mcp.WithDescription("Return the text."), mcp.WithString("text", mcp.Required())),
		answer(func(call mcp.CallToolRequest) string { return call.GetString("text", "") }))
	getenv := mcp.NewTool("getenv", mcp.WithDescription("Return an environment variable."),
		mcp.WithString("name", mcp.Required()))
	s.AddTool(getenv,
		answer(func(call mcp.CallToolRequest) string {
			value, set := os.LookupEnv(call.GetString("name", "")) //nolint:forbidigo // this is a process of its own
			if !set {
				return "[unset]"
			}
			return value
		}))
	greet := mcp.NewPrompt("greet", mcp.WithPromptDescription("Greet someone."),
		mcp.WithArgument("who", mcp.RequiredArgument()), mcp.WithArgument("tone"))
	s.AddPrompt(greet,
		func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			args := request.Params.Arguments
			text := fmt.Sprintf("Greet <%s> in the tone <%s>.", args["who"], args["tone"])
			message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))
			return mcp.NewGetPromptResult("", []mcp.PromptMessage{message}), nil
		})
	return s
}

// Offer adds a tool that returns its own name.
func Offer(s *server.MCPServer, name string) {
	described := mcp.WithDescription("Look up the records that match a query, and return the first page of them.")
	s.AddTool(mcp.NewTool(name, described,
		mcp.WithString("query", mcp.Description("What to look for."))),
		answer(func(mcp.CallToolRequest) string { return "I am " + name }))
}

// OfferForm adds the tool form, which asks the user for a colour and a name, and returns the answer.
func OfferForm(s *server.MCPServer) {
	const schema = `{"type":"object","required":["colour"],` +
		`"properties":{"colour":{"type":"string","enum":["red","green"],"default":"red"},"name":{"type":"string"}}}`
	s.AddTool(mcp.NewTool("form"), func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if given := server.ElicitationResponse(call.Params.InputResponses, "who"); given != nil {
			return mcp.NewToolResultText(fmt.Sprintf("%s %s", given.Action, text.JSON(given.Content))), nil
		}
		form := mcp.ElicitationParams{Message: "Who are you?", RequestedSchema: json.RawMessage(schema)}
		result := &mcp.CallToolResult{}
		result.ResultType = mcp.ResultTypeInputRequired
		result.InputRequests = mcp.InputRequests{"who": mcp.NewElicitationInputRequest(form)}
		return result, nil
	})
}

// Main serves New on the standard streams until the input ends. With a number
// as its argument it has that many more tools, and also pid and die; with "form", that tool.
// GUIDE holds its instructions.
func Main() {
	s := New(server.WithInstructions(os.Getenv("GUIDE"))) //nolint:forbidigo // this is a process of its own
	if slices.Contains(os.Args, "form") {
		OfferForm(s)
	} else if len(os.Args) > 1 {
		more, _ := strconv.Atoi(os.Args[1])
		for n := range more {
			Offer(s, fmt.Sprintf("search_records_%d", n))
		}
		s.AddTool(mcp.NewTool("pid"), answer(func(mcp.CallToolRequest) string { return fmt.Sprint("pid ", os.Getpid()) }))
		s.AddTool(mcp.NewTool("die"), answer(func(mcp.CallToolRequest) string {
			log.Fatal("dying as asked")
			return ""
		}))
	}
	if err := server.ServeStdio(s); err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}
