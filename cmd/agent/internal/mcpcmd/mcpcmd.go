// Package mcpcmd carries out "agent mcp" and /mcp.
package mcpcmd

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

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/mcpfile"
)

const help = `After "agent mcp" or "/mcp":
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

// request is an action's arguments.
type request struct {
	name, scope string
	// rest follows the name.
	rest []string

	kind, url    string
	env, headers []string
	oauth        mcpfile.OAuth
}

// Run carries out "agent mcp ARGS" and "/mcp ARGS". It loads the configuration if it must.
func Run(ctx context.Context, h *host.Host, args []string) error {
	action := "list"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		action, args = args[0], args[1:]
	}
	actions := map[string]func(context.Context, *host.Host, request) error{
		"list": listServers, "add": addServer, "remove": removeServer, "login": loginServer, "logout": logoutServer,
		"enable":    func(ctx context.Context, h *host.Host, r request) error { return enableServer(ctx, h, r, true) },
		"disable":   func(ctx context.Context, h *host.Host, r request) error { return enableServer(ctx, h, r, false) },
		"reconnect": reconnectServer,
	}
	r, err := parseRequest(action, args)
	switch {
	case action == "help" || errors.Is(err, pflag.ErrHelp):
		h.User.Print(help)
		return nil
	case actions[action] == nil:
		return frontend.Usagef("mcp: %w", suggest.Unknown("action", action, slices.Sorted(maps.Keys(actions))))
	case err != nil:
		return frontend.Usagef(`mcp %s: %w; "agent mcp help" shows the forms`, action, err)
	}
	return actions[action](ctx, h, r)
}

func parseRequest(action string, args []string) (r request, err error) {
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
	r.rest = flags.Args()
	if action != "list" {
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
	scopes := map[string]string{
		"": "", globalScope: globalScope, workspaceScope: workspaceScope,
		"user": globalScope, "project": workspaceScope, "effective": "", // what other clients call them
	}
	scope, known := scopes[r.scope]
	if !known {
		return r, suggest.Unknown("scope", r.scope, []string{globalScope, workspaceScope})
	}
	r.scope = scope
	return r, nil
}

// applyServers makes a change take effect in the session, if there is one. Only the named server is started afresh.
func applyServers(ctx context.Context, h *host.Host, name string) error {
	if h.Agent() == nil {
		return nil
	}
	return h.Reload(ctx, name)
}

// WhyIdle says why a declared server is not started, or returns "".
func WhyIdle(h *host.Host, server mcp.Server) string {
	switch {
	case server.Disabled:
		return "disabled"
	case h.Options.Restricted:
		return "removed by --restricted"
	default:
		return h.Config().MCP.Flaw(server.Name)
	}
}

// ServerRow describes a server in a table.
func ServerRow(h *host.Host, server mcp.Server, state string) []string {
	return []string{text.OneLine(server.Name), text.OneLine(h.Secrets().Mask(server.Target())), server.Source, state}
}

func listServers(ctx context.Context, h *host.Host, r request) error {
	if err := h.Load(ctx); err != nil {
		return err
	}
	var rows [][]string
	if r.scope == "" {
		statuses := h.Config().MCP.Statuses(ctx)
		rows = frontend.RowsOf(h.Config().Declared, func(server mcp.Server) []string {
			status := statuses[server.Name]
			offers := text.Count(status.Tools, "tool")
			if status.Prompts > 0 {
				offers += ", " + text.Count(status.Prompts, "prompt")
			}
			return ServerRow(h, server, cmp.Or(WhyIdle(h, server), status.Problem, offers))
		})
	} else {
		files, err := serverFilesIn(h, r.scope)
		for _, file := range files {
			servers, parseErr := h.Project.ServersIn(file)
			err = errors.Join(err, parseErr)
			rows = append(rows, frontend.RowsOf(servers, func(server mcp.Server) []string {
				state := ""
				if server.Disabled {
					state = "disabled"
				}
				return ServerRow(h, server, state)
			})...)
		}
		if err != nil {
			return frontend.Usage(err)
		}
	}
	if ctx.Err() == nil {
		const none = `No MCP server is configured; "agent mcp help" shows how to add one.`
		h.User.Print(cmp.Or(frontend.Table(h.User.Width(), rows), none))
	}
	return ctx.Err()
}

func declaredServer(ctx context.Context, h *host.Host, name string) (mcp.Server, error) {
	if err := h.Load(ctx); err != nil {
		return mcp.Server{}, err
	}
	var names []string
	for _, server := range h.Config().Declared {
		if server.Name == name {
			return server, nil
		}
		names = append(names, server.Name)
	}
	return mcp.Server{}, frontend.Usage(suggest.Unknown("MCP server", name, names))
}

func loginServer(ctx context.Context, h *host.Host, r request) error {
	server, err := declaredServer(ctx, h, r.name)
	if err != nil {
		return err
	}
	if err := mcp.Login(ctx, server, h.ServerOptions(h.Config()), h.Account().SigninDialog(r.name)); err != nil {
		return err
	}
	h.User.Print("Signed in to " + r.name + ".")
	return applyServers(ctx, h, r.name)
}

func logoutServer(ctx context.Context, h *host.Host, r request) error {
	server, err := declaredServer(ctx, h, r.name)
	if err != nil {
		return err
	}
	found, err := mcp.Logout(server, h.ServerOptions(h.Config()))
	if err != nil {
		return err
	}
	if !found {
		h.User.Print("There is no sign-in to " + r.name + ".")
		return nil
	}
	h.User.Print("Removed the sign-in to " + r.name + ".")
	return applyServers(ctx, h, r.name)
}

func reconnectServer(ctx context.Context, h *host.Host, r request) error {
	_, err := declaredServer(ctx, h, r.name)
	if err == nil {
		err = applyServers(ctx, h, r.name)
	}
	if err != nil {
		return err
	}
	return listServers(ctx, h, request{})
}
