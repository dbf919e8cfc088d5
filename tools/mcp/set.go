// Package mcp offers the tools of Model Context Protocol servers.
package mcp

import (
	"context"
	"fmt"
	"sync"

	"agentrc/tools"
	"agentrc/tools/proc"
)

// Set is the servers of one agent. It is safe for concurrent use.
type Set struct {
	launcher    *proc.Launcher
	connections []*connection

	start   sync.Once
	alive   context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewSet starts nothing.
func NewSet(servers []Server, launcher *proc.Launcher) *Set {
	s := &Set{launcher: launcher}
	s.alive, s.stop = context.WithCancel(context.Background())
	for _, server := range servers {
		s.connections = append(s.connections, newConnection(server))
	}
	return s
}

// Start starts the servers side by side, once, and does not wait for them.
func (s *Set) Start() {
	s.start.Do(func() {
		for _, c := range s.connections {
			s.running.Go(func() { c.serve(s.alive, s.launcher) })
		}
	})
}

// Tools waits until each server has listed its tools or failed. The tools come
// in the order of their servers, then by name. Each problem is one line.
func (s *Set) Tools(ctx context.Context) (found []tools.Tool, problems []error) {
	s.Start()
	taken := map[string]bool{}
	for _, c := range s.connections {
		listed, err := c.await(ctx)
		if err != nil {
			problems = append(problems, c.problem(err))
		}
		for _, remote := range listed {
			schema, err := objectSchema(remote.InputSchema)
			if err != nil {
				problems = append(problems, c.problem(fmt.Errorf("tool %q is left out: %w", remote.Name, err)))
				continue
			}
			spec := tools.Spec{Name: uniqueName(c.Name, remote.Name, taken), Description: remote.Description, Schema: schema, Source: c.Source}
			found = append(found, tool{spec, remote.Name, c})
		}
	}
	return found, problems
}

// Close ends the servers with all that they started, and waits for that.
func (s *Set) Close() {
	s.stop()
	s.Start() // starts no process now, but releases whoever waits in Tools
	s.running.Wait()
}
