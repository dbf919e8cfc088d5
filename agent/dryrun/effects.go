package dryrun

import "sync"

// maxEffects keeps an endless loop from filling the memory before it times out.
const maxEffects = 10_000

// Effects collects what was only pretended. It is safe for concurrent use.
type Effects struct {
	mu   sync.Mutex
	list []string
}

// Add notes an effect, such as "run git status".
func (e *Effects) Add(effect string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.list) < maxEffects {
		e.list = append(e.list, effect)
	}
}

// All returns the effects so far. It is never nil.
func (e *Effects) All() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return append([]string{}, e.list...)
}

// Take returns the effects so far, and forgets them.
func (e *Effects) Take() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	list := e.list
	e.list = nil
	return list
}
