package safewrite

// Journal notes what All is about to write, so that the next agent can put back
// what a kill leaves half done. All starts the names of its spare files with
// spare, and calls done once it has made all the writes or none.
type Journal func(writes []Write) (spare string, done func(), err error)

// Write is what is to stand at an absolute path that has no link before its last name.
type Write struct {
	Path string
	// Content is a file's bytes, or a link's target.
	Content      []byte
	Link, Remove bool
}
