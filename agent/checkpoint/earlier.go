package checkpoint

import "slices"

// maxEarlier bounds how far back Earlier goes.
const maxEarlier = 16

// Earlier returns what a file held before the changes that led to its present content, latest first.
// It is empty if someone else has written the file since. The changes are in the order made.
func (s *Store) Earlier(path string, changes []Change) (contents [][]byte) {
	var now State
	for _, c := range slices.Backward(changes) {
		if c.Path != path {
			continue
		}
		if contents == nil {
			now = s.look(path, c.After).State
		}
		if len(contents) == maxEarlier || !c.Before.IsFile() || !s.equal(path, c.After, now) {
			break
		}
		content, err := s.Content(c.Before)
		if err != nil {
			break
		}
		contents, now = append(contents, content), c.Before
	}
	return contents
}
