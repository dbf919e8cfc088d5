// Package mcp offers the tools and prompts of Model Context Protocol servers.
package mcp

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"agentrc/internal/netguard"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/mcp/elicit"
)

// maxDescription bounds what one tool adds to every request.
const maxDescription = 8 << 10

// Options hold what it takes to start or reach servers.
type Options struct {
	Dirs     paths.Dirs
	Launcher *proc.Launcher
	// Environ is the agent's whole environment, keys included.
	Environ []string
	Guard   netguard.Guard
	// User is asked when a server wants input. With none, servers are told that they cannot ask.
	User elicit.User
}

// Set is the servers of one agent. It is safe for concurrent use.
type Set struct {
	mu          sync.Mutex
	connections []*connection
	// found and leftOut cache the tools and problems that were built from the listings in builtFrom.
	builtFrom []*listing
	found     []tools.Tool
	leftOut   []error
}

// NewSet starts nothing.
func NewSet(servers []Server, options Options) *Set {
	s := &Set{}
	for _, server := range servers {
		s.connections = append(s.connections, newConnection(server, options))
	}
	return s
}

func (s *Set) all() []*connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.connections)
}

// Start starts the servers side by side, once, and does not wait for them.
func (s *Set) Start() {
	for _, c := range s.all() {
		c.connect(never)
	}
}

// Adopt takes over old's working servers that are declared as before, but for the one named. old must then be closed.
func (s *Set) Adopt(old *Set, except string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old.mu.Lock()
	defer old.mu.Unlock()
	for i, fresh := range s.connections {
		for j, running := range old.connections {
			moved := running.Server
			moved.Source = fresh.Source
			if fresh.Name != except && running.listed.Load() != nil && reflect.DeepEqual(moved, fresh.Server) {
				s.connections[i], old.connections[j] = running, fresh
			}
		}
	}
}

// Tools returns the tools as they are now, in the order of their servers and then by name; while
// nothing changes they are the same values. It waits for each server's first start, up to its timeout.
// Each problem is one line, and comes again for as long as it lasts.
func (s *Set) Tools(ctx context.Context) (found []tools.Tool, problems []error) {
	s.Start()
	connections := s.all()
	listings := make([]*listing, len(connections))
	for i, c := range connections {
		var err error
		listings[i], err = c.currentListing(ctx)
		if err != nil {
			problems = append(problems, c.problem(err))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(listings, s.builtFrom) {
		s.builtFrom = listings
		s.found, s.leftOut = toolsOf(connections, listings)
	}
	return s.found, append(problems, s.leftOut...)
}

func toolsOf(connections []*connection, listings []*listing) (found []tools.Tool, leftOut []error) {
	taken := map[string]bool{}
	for i, c := range connections {
		if listings[i] == nil {
			continue
		}
		add := func(name string, spec tools.Spec, send request) {
			spec.Name, spec.Source, spec.Guide = uniqueName(c.Name, name, taken), c.Source, listings[i].guide
			found = append(found, &tool{spec, c, send})
		}
		for _, listed := range listings[i].tools {
			schema, err := objectSchema(listed.InputSchema)
			if err != nil {
				leftOut = append(leftOut, c.problem(fmt.Errorf("tool %q is left out: %w", listed.Name, err)))
				continue
			}
			spec := tools.Spec{Description: text.Shorten(listed.Description, maxDescription), Schema: tools.Given(schema)}
			add(listed.Name, spec, callOf(listed.Name))
		}
		if listings[i].resources && !slices.Contains(c.DisabledTools, readResource) {
			// The tool is deferred, since many servers that announce resources have none.
			spec := tools.Spec{
				Description: readResourceHelp, Schema: tools.Given([]byte(readResourceSchema)), Deferred: true,
			}
			add(readResource, spec, fetchResource)
		}
	}
	return slices.Clip(found), leftOut
}

// Status is how one server stands.
type Status struct {
	Tools, Prompts int
	// Problem says, in one line, why it is not connected.
	Problem string
}

// Statuses starts the servers, waits as Tools does, and tells of each by its name.
func (s *Set) Statuses(ctx context.Context) map[string]Status {
	s.Start()
	statuses := map[string]Status{}
	for _, c := range s.all() {
		var status Status
		listed, err := c.currentListing(ctx)
		if listed != nil {
			status.Tools, status.Prompts = len(listed.tools), len(listed.prompts)
		}
		if l, _ := c.connect(never); err == nil && l.ended.Err() != nil {
			err = fmt.Errorf("%w; the next call starts it afresh", context.Cause(l.ended))
		}
		if err != nil {
			status.Problem = c.explain(err)
		}
		statuses[c.Name] = status
	}
	return statuses
}

// Flaw says why the named server will not be started, or returns "". It starts nothing.
func (s *Set) Flaw(name string) string {
	for _, c := range s.all() {
		if c.Name == name && c.flaw != nil {
			return c.explain(c.flaw)
		}
	}
	return ""
}

// Close ends the servers with all that they started, and waits for that.
func (s *Set) Close() {
	var closing sync.WaitGroup
	for _, c := range s.all() {
		closing.Go(c.close)
	}
	closing.Wait()
}
