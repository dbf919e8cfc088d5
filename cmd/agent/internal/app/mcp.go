package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentrc/agent/config"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/mcpfile"
)

const mcpHelp = `After "agent mcp" or "/mcp":
  list                           start the servers and show how each stands
  add NAME URL                   with --header "NAME: VALUE", --type http|sse,
                                 --client-id ID, --callback-port PORT
  add NAME -- COMMAND [ARG...]   with --env NAME=VALUE before the --
  remove NAME
  enable NAME, disable NAME
  login NAME, logout NAME        sign in by OAuth, or forget the tokens
  reconnect NAME                 in a session: start one server afresh

--scope global picks your own mcp.json, which add writes by default, and
--scope workspace the project's .mcp.json. A value may hold ${VARIABLE};
put it in single quotes, so that the file gets the name and not the secret.`

const globalScope, workspaceScope = "global", "workspace"

// mcpRequest is an action's arguments.
type mcpRequest struct {
	name, scope string
	// rest follows the name.
	rest []string

	kind, url    string
	env, headers []string
	oauth        mcpfile.OAuth
}

func (a *App) mcpCommand(ctx context.Context, args string) error { return a.MCP(ctx, text.Words(args)) }

// MCP carries out "agent mcp ARGS" and "/mcp ARGS". It loads the configuration if it must.
func (a *App) MCP(ctx context.Context, args []string) error {
	action := "list"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		action, args = args[0], args[1:]
	}
	actions := map[string]func(context.Context, mcpRequest) error{
		"list": a.listServers, "add": a.addServer, "remove": a.removeServer, "login": a.loginServer, "logout": a.logoutServer,
		"enable":    func(ctx context.Context, r mcpRequest) error { return a.enableServer(ctx, r, true) },
		"disable":   func(ctx context.Context, r mcpRequest) error { return a.enableServer(ctx, r, false) },
		"reconnect": a.reconnectServer,
	}
	request, err := parseMCP(action, args)
	switch {
	case action == "help" || errors.Is(err, pflag.ErrHelp):
		a.ui.Print(mcpHelp)
		return nil
	case actions[action] == nil:
		return usagef("mcp: %w", suggest.Unknown("action", action, slices.Sorted(maps.Keys(actions))))
	case err != nil:
		return usagef(`mcp %s: %w; "agent mcp help" shows the forms`, action, err)
	}
	return actions[action](ctx, request)
}

func parseMCP(action string, args []string) (r mcpRequest, err error) {
	flags := pflag.NewFlagSet("mcp", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVarP(&r.scope, "scope", "s", "", "")
	if action == "add" {
		flags.StringVarP(&r.kind, "type", "t", "", "")
		flags.StringVar(&r.kind, "transport", "", "")
		flags.StringVar(&r.url, "url", "", "")
		flags.StringArrayVarP(&r.env, "env", "e", nil, "")
		flags.StringArrayVarP(&r.headers, "header", "H", nil, "")
		flags.StringVar(&r.oauth.ClientID, "client-id", "", "")
		flags.IntVar(&r.oauth.CallbackPort, "callback-port", 0, "")
	}
	if err := flags.Parse(args); err != nil {
		if action == "add" {
			err = fmt.Errorf("%w (a command's own options go after --)", err)
		}
		return r, err
	}
	if r.rest = flags.Args(); action != "list" {
		if len(r.rest) == 0 || r.rest[0] == "" || flags.ArgsLenAtDash() == 0 {
			return r, errors.New("give the server's name")
		}
		r.name, r.rest = r.rest[0], r.rest[1:]
	}
	if action != "add" && len(r.rest) == 1 && r.scope == "" {
		r.scope, r.rest = r.rest[0], nil
	}
	if action != "add" && len(r.rest) > 0 {
		return r, errors.New("too many arguments")
	}
	// The last three are what other clients call them.
	scope, known := map[string]string{"": "", globalScope: globalScope, workspaceScope: workspaceScope, "user": globalScope, "project": workspaceScope, "effective": ""}[r.scope]
	if !known {
		return r, suggest.Unknown("scope", r.scope, []string{globalScope, workspaceScope})
	}
	r.scope = scope
	return r, nil
}

// applyServers makes a change take effect in the session, if there is one. Only the named server is started afresh.
func (a *App) applyServers(ctx context.Context, name string) error {
	if a.Agent() == nil {
		return nil
	}
	return a.reload(ctx, func(old *mcp.Set) { a.servers.Adopt(old, name) })
}

// whyIdle says why a declared server is not started, or returns "".
func (a *App) whyIdle(server mcp.Server) string {
	switch {
	case server.Disabled:
		return "disabled"
	case a.options.Restricted:
		return "removed by --restricted"
	default:
		return a.servers.Flaw(server.Name)
	}
}

func (a *App) serverRow(server mcp.Server, state string) []string {
	return []string{text.OneLine(server.Name), text.OneLine(a.launcher.Secrets.Mask(server.Target())), server.Source, state}
}

func (a *App) listServers(ctx context.Context, r mcpRequest) error {
	if err := a.loadOnce(ctx); err != nil {
		return err
	}
	var rows [][]string
	if r.scope == "" {
		statuses := a.servers.Statuses(ctx)
		rows = rowsOf(a.declared, func(server mcp.Server) []string {
			status := statuses[server.Name]
			offers := count(status.Tools, "tool")
			if status.Prompts > 0 {
				offers += ", " + count(status.Prompts, "prompt")
			}
			return a.serverRow(server, cmp.Or(a.whyIdle(server), status.Problem, offers))
		})
	} else {
		files, err := a.serverFilesIn(r.scope)
		for _, file := range files {
			servers, parseErr := a.serversIn(file)
			err = errors.Join(err, parseErr)
			rows = append(rows, rowsOf(servers, func(server mcp.Server) []string {
				return a.serverRow(server, map[bool]string{true: "disabled"}[server.Disabled])
			})...)
		}
		if err != nil {
			return Usage(err)
		}
	}
	if ctx.Err() == nil {
		a.ui.Print(cmp.Or(table(a.ui.Width(), rows), `No MCP server is configured; "agent mcp help" shows how to add one.`))
	}
	return ctx.Err()
}

func (a *App) declaredServer(ctx context.Context, name string) (mcp.Server, error) {
	if err := a.loadOnce(ctx); err != nil {
		return mcp.Server{}, err
	}
	var names []string
	for _, server := range a.declared {
		if names = append(names, server.Name); server.Name == name {
			return server, nil
		}
	}
	return mcp.Server{}, Usage(suggest.Unknown("MCP server", name, names))
}

func (a *App) loginServer(ctx context.Context, r mcpRequest) error {
	server, err := a.declaredServer(ctx, r.name)
	if err != nil {
		return err
	}
	if err := mcp.Login(ctx, server, a.serverWorld(), a.signinDialog(r.name)); err != nil {
		return err
	}
	a.ui.Print("Signed in to " + r.name + ".")
	return a.applyServers(ctx, r.name)
}

func (a *App) logoutServer(ctx context.Context, r mcpRequest) error {
	server, err := a.declaredServer(ctx, r.name)
	if err != nil {
		return err
	}
	found, err := mcp.Logout(server, a.serverWorld())
	if err != nil {
		return err
	}
	if !found {
		a.ui.Print("There is no sign-in to " + r.name + ".")
		return nil
	}
	a.ui.Print("Removed the sign-in to " + r.name + ".")
	return a.applyServers(ctx, r.name)
}

func (a *App) reconnectServer(ctx context.Context, r mcpRequest) error {
	_, err := a.declaredServer(ctx, r.name)
	if err == nil {
		err = a.applyServers(ctx, r.name)
	}
	if err != nil {
		return err
	}
	return a.listServers(ctx, mcpRequest{})
}

// promptCommand sends a server's prompt as the user's message.
func (a *App) promptCommand(prompt mcp.Prompt) Command {
	return Command{Name: prompt.Name, Args: prompt.Usage, Help: clip(prompt.Description, 60), skill: &config.Skill{
		Run: func(ctx context.Context, args string) (config.SkillResult, error) {
			text, err := a.lastServers.Load().Expand(ctx, prompt.Name, args)
			return config.SkillResult{Text: text, Prompt: true}, err
		},
	}}
}
