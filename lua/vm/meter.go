package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// meterStep is how many bytes a library call may make between two looks at the limits.
const meterStep = 64 << 10

// Meter holds one library call to the run's limits of time and memory, which
// the interpreter checks only between instructions. With a nil L it does nothing.
type Meter struct {
	L *lua.LState

	total, checked int
}

// Add counts bytes that the call is about to allocate. It raises an error that pcall
// cannot catch if the run has no room for all that has been counted, or no more time.
func (m *Meter) Add(bytes int) {
	m.total += bytes
	if m.total-m.checked >= meterStep {
		m.checked = m.total
		reserve(m.L, m.total)
	}
}

// reserve is Meter.Add for a call that allocates only once.
func reserve(L *lua.LState, bytes int) {
	if bytes < meterStep || L == nil || L.Context() == nil {
		return
	}
	if a := activationOf(L); a.limit != nil {
		a.limit.check(a, uint64(bytes))
	}
	CheckContext(L)
}

// Builder makes a string within the run's limits. It copies no long piece until the end,
// so a result that is too large is refused before it has taken any memory.
type Builder struct {
	meter  Meter
	pieces []string
	// tail gathers the short pieces since the last of those.
	tail   strings.Builder
	length int
}

// NewBuilder returns a Builder for a library call on L.
func NewBuilder(L *lua.LState) Builder { return Builder{meter: Meter{L: L}} }

// Len is the length so far.
func (b *Builder) Len() int { return b.length }

// Add appends a piece.
func (b *Builder) Add(piece string) {
	b.length += len(piece)
	checkSize(b.meter.L, b.length)
	if len(piece) >= meterStep {
		b.meter.Add(len(piece))
		b.closeTail()
		b.pieces = append(b.pieces, piece)
		return
	}
	// A short piece is held twice in the end, and an empty one still takes time.
	b.meter.Add(max(1, 2*len(piece)))
	b.tail.WriteString(piece)
	if b.tail.Len() >= meterStep {
		b.closeTail()
	}
}

func (b *Builder) closeTail() {
	if b.tail.Len() > 0 {
		b.pieces = append(b.pieces, b.tail.String())
		b.tail.Reset()
	}
}

func (b *Builder) String() string {
	if b.pieces == nil {
		return b.tail.String()
	}
	b.closeTail()
	return strings.Join(b.pieces, "")
}
