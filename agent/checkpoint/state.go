package checkpoint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

type kind uint8

const (
	absent kind = iota
	file
	link
	folder
	// other cannot be saved: a pipe or device, a file that is too large or unreadable, or one that has changed again.
	other
)

// State is what stands at a path: nothing (the zero value), a file, a symbolic
// link or a folder.
type State struct {
	kind kind
	mode uint16 // of a file or folder, with the set-id and sticky bits
	id   string // names a file's content or a link's target; for other, tells versions apart
	// inode is set for a file with several names, to tell a write from a replacement.
	inode uint64
}

// Exists reports whether anything stands at the path.
func (s State) Exists() bool { return s.kind != absent }

// IsFile reports whether the state is a regular file whose content was saved.
func (s State) IsFile() bool { return s.kind == file }

// IsFolder reports whether the state is a folder.
func (s State) IsFolder() bool { return s.kind == folder }

func (s State) hasContent() bool { return s.kind == file || s.kind == link }

// same disregards how many names a file has.
func (s State) same(t State) bool { return s.kind == t.kind && s.mode == t.mode && s.id == t.id }

// String is the form that logs hold, so it must stay readable by later versions.
func (s State) String() string {
	switch {
	case s.kind == file && s.inode != 0:
		return fmt.Sprintf("file %o %s %d", s.mode, s.id, s.inode)
	case s.kind == file:
		return fmt.Sprintf("file %o %s", s.mode, s.id)
	case s.kind == link:
		return "link " + s.id
	case s.kind == folder:
		return fmt.Sprintf("folder %o", s.mode)
	case s.kind == other:
		return "other " + s.id
	default:
		return "absent"
	}
}

// MarshalText implements encoding.TextMarshaler.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *State) UnmarshalText(text []byte) error {
	var read State
	// Whatever is wrong or missing shows below, when the state is written out again.
	word, rest, _ := strings.Cut(string(text), " ")
	switch word {
	case "file":
		read.kind = file
		_, _ = fmt.Sscanf(rest, "%o %s %d", &read.mode, &read.id, &read.inode)
	case "folder":
		read.kind = folder
		_, _ = fmt.Sscanf(rest, "%o", &read.mode)
	case "link":
		read = State{kind: link, id: rest}
	case "other":
		read = State{kind: other, id: rest}
	}
	if read.String() != string(text) || read.hasContent() && !isID(read.id) {
		return fmt.Errorf("%q is not the state of a file", text)
	}
	*s = read
	return nil
}

// Change is what happened to one absolute path, which has no link before its last name.
type Change struct {
	Path          string
	Before, After State
	// Ignored marks a command's change to git's own files, or to what git ignores. Undo covers it, but no diff shows it.
	Ignored bool
	// Unsure marks a change that came while a call ran, and may be someone else's.
	Unsure bool
}

type storedChange struct {
	Path    string `json:"path"`
	Before  State  `json:"before,omitzero"`
	After   State  `json:"after,omitzero"`
	Ignored bool   `json:"ignored,omitempty"`
	Unsure  bool   `json:"unsure,omitempty"`
}

// MarshalJSON quotes a path that is not UTF-8, which JSON would turn into another.
func (c Change) MarshalJSON() ([]byte, error) {
	if !utf8.ValidString(c.Path) {
		c.Path = strconv.Quote(c.Path)
	}
	return json.Marshal(storedChange(c))
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Change) UnmarshalJSON(data []byte) error {
	var stored storedChange
	err := json.Unmarshal(data, &stored)
	if unquoted, err := strconv.Unquote(stored.Path); err == nil {
		stored.Path = unquoted
	}
	*c = Change(stored)
	return err
}

func (c Change) cancelsOut() bool { return c.Before.same(c.After) }

// Record is what one call changed.
type Record struct {
	Changes []Change `json:"changes,omitempty"`
	// Uncovered names what else it changed, or may have. Each phrase completes
	// "Undo does not cover ...".
	Uncovered []string `json:"uncovered,omitempty"`
	// MovedHead is set if a repository's HEAD went to another commit or branch.
	MovedHead bool `json:"moved_head,omitempty"`
	// From and To are where the workspace's repository stood before and after the changes.
	From Head `json:"from,omitzero"`
	To   Head `json:"to,omitzero"`
	// switched is set if someone changed the branch between two of the calls that were added up.
	switched bool
}

// Add appends what a later call changed.
func (r *Record) Add(later Record) {
	r.Changes = append(r.Changes, later.Changes...)
	r.Uncovered = append(r.Uncovered, later.Uncovered...)
	r.MovedHead = r.MovedHead || later.MovedHead
	r.switched = r.switched || later.switched || r.To.diverges(later.From)
	r.From, r.To = cmp.Or(r.From, later.From), cmp.Or(later.To, r.To)
}

// With returns the record with other changes, which were made where it was.
func (r Record) With(changes []Change) Record {
	r.Changes = changes
	return r
}

// ChangesWork reports whether the changes come to more than a refresh of the files in a .git folder.
func (r Record) ChangesWork() bool {
	isWork := func(c Change) bool { return !c.Ignored || dotGitOf("/", c.Path) == "" }
	return r.MovedHead || slices.ContainsFunc(Net(r.Changes), isWork)
}

// Net gives one change for each path, from its first Before to its last After,
// in order of path. It drops those that cancel out.
func Net(changes []Change) []Change {
	net, _ := join(changes, func(_ string, a, b State) bool { return a.same(b) })
	return slices.DeleteFunc(net, Change.cancelsOut)
}

// Shown is Net without what no diff shows.
func Shown(changes []Change) []Change {
	return slices.DeleteFunc(Net(changes), func(c Change) bool { return c.Ignored })
}

// between is a sure change of the same path.
func (c Change) between(before, after State) Change {
	return Change{Path: c.Path, Before: before, After: after, Ignored: c.Ignored}
}

// Reversed returns the changes that lead back.
func Reversed(changes []Change) (back []Change) {
	for _, c := range slices.Backward(changes) {
		back = append(back, c.between(c.After, c.Before))
	}
	return back
}

// join also gives, for each path that someone else changed between two of the changes, how they last left it.
func join(changes []Change, equal func(path string, a, b State) bool) (net []Change, theirs map[string]State) {
	theirs = map[string]State{}
	for _, c := range byPath(changes) {
		if len(net) == 0 || net[len(net)-1].Path != c.Path {
			net = append(net, c)
			continue
		}
		last := &net[len(net)-1]
		if !equal(c.Path, last.After, c.Before) {
			theirs[c.Path] = c.Before
		}
		last.After = c.After
		last.Ignored, last.Unsure = last.Ignored && c.Ignored, last.Unsure || c.Unsure
	}
	return net, theirs
}

// byPath returns a sorted copy, in which a folder comes before what it holds.
func byPath(changes []Change) []Change {
	comparePaths := func(a, b Change) int { return strings.Compare(a.Path, b.Path) }
	return slices.SortedStableFunc(slices.Values(changes), comparePaths)
}
