package providers

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"agentrc/agent/llm"
	"agentrc/internal/statefile"
)

const (
	memoryVersion = 1
	forgetAfter   = 90 * 24 * time.Hour
)

// told is what a provider said of a model, which may be nothing.
type told struct {
	ContextWindow int        `json:"context_window,omitempty"`
	MaxOutput     int        `json:"max_output,omitempty"`
	Price         *llm.Price `json:"price,omitempty"`
	At            time.Time  `json:"at"`
}

// memory keeps what providers have told, in models.json. It only spares a
// question, so a file that cannot be read or written is done without.
type memory struct {
	// dataDir is empty if nothing is to be stored.
	dataDir  string
	readOnly bool

	mu     sync.Mutex
	models map[string]told
}

// memoryKey has the address as a hash, since it may hold a secret.
func memoryKey(address, model string) string {
	return fmt.Sprintf("%.8x/%s", sha256.Sum256([]byte(address)), model)
}

func (m *memory) file() statefile.File[map[string]told] {
	return statefile.File[map[string]told]{Path: filepath.Join(m.dataDir, "models.json"), Version: memoryVersion}
}

func (m *memory) load() {
	if m.models != nil {
		return
	}
	m.models = map[string]told{}
	if !filepath.IsAbs(m.dataDir) {
		return
	}
	if stored, err := m.file().Read(); err == nil {
		maps.Copy(m.models, stored)
	}
}

func (m *memory) get(key string) told {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.load()
	return m.models[key]
}

func (m *memory) put(key string, facts told) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.load()
	m.models[key] = facts
	if m.readOnly || !filepath.IsAbs(m.dataDir) {
		return
	}
	_ = m.file().Update(func(stored *map[string]told) error {
		if *stored == nil {
			*stored = map[string]told{}
		}
		maps.DeleteFunc(*stored, func(_ string, old told) bool { return time.Since(old.At) > forgetAfter })
		(*stored)[key] = facts
		return nil
	})
}
