package fswatch

// Notifier reports on nothing here, so every folder gets a look: FSEvents
// needs cgo and reports late, and kqueue needs every file held open.
type Notifier struct{}

// New returns nil.
func New() *Notifier { return nil }

// add returns 0.
func (*Notifier) add(int) int32 { return 0 }

// Drain returns nil.
func (*Notifier) Drain() Dirty { return nil }

// Close does nothing.
func (*Notifier) Close() {}
