package mcp

import (
	"slices"
	"time"
)

// The time-outs of a server that sets none.
const (
	DefaultTimeout     = 10 * time.Second
	DefaultCallTimeout = 120 * time.Second
)

// Server says how to reach a server: by running Command, or else at URL.
type Server struct {
	Name, Command string
	Args          []string
	// Env is added to the launcher's environment, unfiltered.
	Env map[string]string
	// Dir is the working folder; empty means the launcher's.
	Dir string

	URL     string
	Headers map[string]string
	// SSE skips the attempt at streamable HTTP, and uses the older transport at once.
	SSE bool

	// Timeout bounds starting and listing the tools; CallTimeout bounds one call.
	Timeout, CallTimeout time.Duration
	// Source is where the server was declared.
	Source string
}

// Merge adds later servers to a list, each in place of an earlier one of its name.
func Merge(servers []Server, later ...Server) []Server {
	servers = slices.Clone(servers)
	for _, server := range later {
		servers = append(slices.DeleteFunc(servers, func(other Server) bool { return other.Name == server.Name }), server)
	}
	return servers
}
