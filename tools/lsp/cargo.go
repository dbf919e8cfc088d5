package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentrc/internal/text"
)

// rust-analyzer answers a pull from its own analysis, which misses much, such as every borrow error.
// The compiler's errors come from `cargo check`, which it runs on request and whose results it pushes.
const (
	rustAnalyzer = "rust-analyzer"
	statusMethod = "experimental/serverStatus"
	// checkToken starts the progress token of each workspace's check.
	checkToken = `"rust-analyzer/flycheck/`
	// sysrootWarning starts the last part of a status if the standard library's own dependencies
	// have not been downloaded, as is usual in the sandbox. A check does not need them.
	sysrootWarning = "Failed to read Cargo metadata with dependencies for sysroot"
	// maxNamed is how many other files with errors are named.
	maxNamed = 5
)

// cargoState is what rust-analyzer has said of the project and its checks. The handler's lock guards it.
type cargoState struct {
	// loaded: it is not reading the project. problem is why it cannot do all its work.
	loaded  bool
	problem string
	// running holds the tokens of the checks that run. changed is when one last began or ended.
	running map[string]bool
	changed time.Time
	// begun counts the checks, and loads the readings of the project, each of which cancels them.
	begun, loads int
	// results outlast an edit, since only a change in them is pushed.
	results map[string][]diagnostic
}

// cargoCheck is the state in which a check was asked for.
type cargoCheck struct {
	at                       time.Time
	generation, begun, loads int
}

func (s *cargoState) setStatus(m message) {
	s.loaded, s.problem = m.Quiescent, ""
	if !m.Quiescent {
		s.loads++
	}
	if m.Health != "ok" {
		s.problem, _, _ = strings.Cut(cmp.Or(m.Message, m.Health), sysrootWarning)
	}
}

func (s *cargoState) progress(m message) {
	s.changed = time.Now()
	switch m.Value.Kind {
	case "begin":
		s.running[string(m.Token)] = true
		s.begun++
	case "end":
		delete(s.running, string(m.Token))
	}
}

func (s *cargoState) publish(m message) {
	s.results[m.URI.path()] = m.Diagnostics
	if len(m.Diagnostics) == 0 {
		delete(s.results, m.URI.path())
	}
}

func (s cargoState) settled() bool { return len(s.running) == 0 && time.Since(s.changed) > maxStageGap }

// followCargo is called before the server may send anything of its own.
func (h *handler) followCargo() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cargo = &cargoState{running: map[string]bool{}, results: map[string][]diagnostic{}}
}

// cargoNow returns a copy, and false for any server but rust-analyzer.
func (h *handler) cargoNow() (cargoState, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.cargo == nil {
		return cargoState{}, false
	}
	now := *h.cargo
	now.running, now.results = maps.Clone(now.running), maps.Clone(now.results)
	return now, true
}

// awaitCargo waits for the end of a check that began after the last change to any file.
// One that an earlier call gave up on is waited for, not started again.
func (c *client) awaitCargo(ctx context.Context) (now cargoState, ran bool, err error) {
	err = c.await(ctx, func() bool {
		now, _ = c.handler.cargoNow()
		asked := c.lastCheck
		switch {
		case !c.handler.idle():
			return false
		case asked.at.IsZero() || asked.generation != c.generation || asked.loads != now.loads:
			c.lastCheck = cargoCheck{time.Now(), c.generation, now.begun, now.loads}
			c.notify("rust-analyzer/runFlycheck", struct{}{})
			return false
		case now.begun == asked.begun: // as with no Cargo.toml
			return time.Since(asked.at) > min(publishTimeout, c.timeout()/2) ||
				now.problem != "" && time.Since(asked.at) > settleUnversioned
		}
		ran = true
		return now.settled()
	})
	return now, ran, err
}

func (v *visit) askRustAnalyzer(ctx context.Context, d *document) (found diagnosis, err error) {
	cargo, ran, err := v.awaitCargo(ctx)
	if err == nil && v.takesPulls() {
		found.items, err = v.pull(ctx, d)
	}
	if err != nil {
		return found, err
	}
	if ran {
		found.items = union(found.items, cargo.results[d.path])
	}
	broken := v.otherFilesWithErrors(cargo, d)
	switch {
	case !ran:
		found.doubt = strings.TrimSpace("cargo check has not run. " + clip(cargo.problem, maxDiagnostic))
	case len(broken) > 0:
		found.doubt = fmt.Sprintf("cargo check finds errors in %s, which can hide others", text.List(broken, maxNamed))
	default:
		found.doubt = clip(cargo.problem, maxDiagnostic)
	}
	return found, nil
}

// otherFilesWithErrors matters because the compiler stops at the first stage, or crate, that fails.
func (v *visit) otherFilesWithErrors(cargo cargoState, d *document) (names []string) {
	for path, items := range cargo.results {
		switch {
		case path == d.path || !slices.ContainsFunc(items, diagnostic.isError):
		case v.hides(path):
			names = append(names, "a file that you may not read")
		default:
			names = append(names, text.OneLine(v.env.Show(path)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
