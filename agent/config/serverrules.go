package config

import (
	"slices"
	"strings"

	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/tools/mcp"
)

// MayOffer reports whether the server could have a tool that a name or a glob matches.
// It allows for the characters of a server's name that a tool's name cannot hold.
func MayOffer(server mcp.Server, pattern string) bool {
	prefix, literal := []rune("mcp_"+server.Name+"__"), []rune(literalStart(pattern))
	shared := min(len(prefix), len(literal))
	hasWildcard := string(literal) != pattern
	reachesTool := hasWildcard || len(literal) > len(prefix)
	return reachesTool && slices.EqualFunc(prefix[:shared], literal[:shared], isWrittenAs)
}

func isWrittenAs(given, written rune) bool {
	return given == written || written == '_' && !text.IsAlphanumeric(given)
}

// literalStart cuts a glob before its first wildcard.
func literalStart(pattern string) string {
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		return pattern[:i]
	}
	return pattern
}

// IdleRule says why a pattern for MCP tools can match none, or returns "". That is no error, since a
// user's rc serves projects with other servers. misshapen means that it does name one of these servers.
func IdleRule(servers []mcp.Server, pattern string) (why string, misshapen bool) {
	mayOffer := func(server mcp.Server) bool { return MayOffer(server, pattern) }
	if !mcp.IsToolName(pattern) || slices.ContainsFunc(servers, mayOffer) {
		return "", false
	}
	named, _, whole := strings.Cut(strings.TrimLeft(strings.TrimPrefix(literalStart(pattern), "mcp"), "_"), "__")
	var names []string
	for _, server := range servers {
		if named == server.Name || !whole && strings.HasPrefix(named, server.Name+"_") {
			return "matches nothing: that server's tools are called mcp_" + server.Name + "__TOOL", true
		}
		names = append(names, server.Name)
	}
	why = "matches no configured MCP server"
	if nearest, near := suggest.Nearest(named, names); near {
		why += "; did you mean mcp_" + nearest + "__?"
	}
	return why, false
}
