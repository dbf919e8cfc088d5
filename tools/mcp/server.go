package mcp

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"agentrc/tools/mcp/oauth"
)

// The time-outs of a server that sets none.
const (
	defaultTimeout     = 10 * time.Second
	defaultCallTimeout = 120 * time.Second
)

// Server says how to reach a server: by running Command, or else at URL.
type Server struct {
	Name, Command string
	Args          []string
	// Env is added to the launcher's environment, unfiltered.
	Env map[string]string
	// EnvFile names a file of NAME=VALUE lines, which Env overrides.
	EnvFile string
	// Dir is the working folder; empty means the launcher's.
	Dir string

	URL     string
	Headers map[string]string
	// SSE skips the attempt at streamable HTTP, and uses the older transport at once.
	SSE   bool
	OAuth oauth.Settings

	// Variables says what ${NAME} in the values above stands for.
	Variables Variables
	Disabled  bool
	// DisabledTools are left out, by the names that the server gives them.
	DisabledTools []string
	// Flaw, if set, is why the declaration cannot be used.
	Flaw string
	// Timeout is how long its start is waited for; CallTimeout bounds one call.
	Timeout, CallTimeout time.Duration
	// Source is where the server was declared.
	Source string
	// Own says that the user's own configuration declared it, not a project's.
	Own bool
}

// Merge adds later servers to a list, each in place of an earlier one of its name.
func Merge(servers []Server, later ...Server) []Server {
	servers = slices.Clone(servers)
	for _, server := range later {
		servers = append(slices.DeleteFunc(servers, func(other Server) bool { return other.Name == server.Name }), server)
	}
	return servers
}

// Target names the program or the address, without the places where keys are put.
func (s Server) Target() string {
	if s.URL == "" {
		return s.Command
	}
	address, _, _ := strings.Cut(s.URL, "?")
	parts := strings.Split(address, "/")
	for i, part := range parts {
		if i == 2 { // the host
			parts[i] = part[strings.LastIndexByte(part, '@')+1:]
		} else if i > 2 && looksLikeKey(part) {
			parts[i] = "…"
		}
	}
	return strings.Join(parts, "/")
}

// looksLikeKey judges one segment of a URL's path. Some services give
// each user an address that is the whole credential.
func looksLikeKey(step string) bool {
	return len(step) >= 20 && strings.ContainsAny(step, "0123456789") && !strings.Contains(step, "${")
}

// ParseURL checks a server's address. Its error does not quote it, since it may hold a key.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("url must be an address such as https://example.com/mcp")
	}
	return parsed, nil
}
