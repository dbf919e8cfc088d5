// Package intercept holds each system call that would change a path, until a keeper has saved what
// is there. It uses seccomp_unotify(2), so it works only on Linux.
//
// It guards against accidents. A process that races its own call can slip by, so it is no wall.
package intercept

// Kind is what a call would do to a path.
type Kind int

// The kinds of call.
const (
	Create     Kind = iota // it makes a file or link, and leaves alone one that exists
	MakeFolder             // the same for a folder
	Append                 // it opens a file to add to it, or makes it
	Write                  // it opens a file to write anywhere, or makes it, or sets its time
	Chmod
	Remove
	Rename   // Path takes the place of To
	Exchange // Path and To swap places
	Link     // To becomes another name of Path
)

// Op is a call that is being held. It may yet fail.
type Op struct {
	Kind Kind
	// Path and To are absolute, and have no link before their last name.
	Path, To string
	// Root is the watched folder in which they lie.
	Root string
	Call Call
}

// Call tells what became of an Op.
type Call interface {
	// Returned reports whether the call is known to have taken effect, or failed.
	Returned() bool
	// Processes are those that may write through what the call opened.
	Processes() Processes
}

// Processes is a comparable name for those of one sandbox.
type Processes interface {
	// Writing lists the inodes that they have open or mapped for writing, each as Append or Write.
	Writing() map[uint64]Kind
}

// Keeper is told of each call before it goes on. It must be safe for concurrent use.
type Keeper interface {
	// Ignores reports, without delay, whether a call is known to need no keeping.
	Ignores(Op) bool
	// Keep may take its time. If it fails, so does the call.
	Keep(Op) error
}
