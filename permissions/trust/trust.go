// Package trust remembers which contents of a project's files the user has
// agreed to run.
package trust

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/internal/text"
)

const formatVersion = 1

// File is a file as it was read. Content, not the file on disk, is what is
// shown, trusted and run.
type File struct {
	Path    string
	Content []byte
	// IsProgram marks a file that another program runs, which takes its bytes as they are.
	IsProgram bool
}

// Text is the content as what runs it will read it.
func (f File) Text() string {
	if f.IsProgram {
		return string(f.Content)
	}
	return string(text.UTF8(f.Content))
}

func (f File) hash() string {
	sum := sha256.Sum256(f.Content)
	return hex.EncodeToString(sum[:])
}

// Change is a file whose content is not trusted yet.
type Change struct {
	File
	// Previous is the content that was last trusted at this path, if any was.
	Previous string
}

type trustedFile struct {
	Hashes []string `json:"hashes"`
	Last   string   `json:"last"`
}

// Ledger holds what is trusted in one workspace.
type Ledger struct {
	file statefile.File[map[string]trustedFile]
}

// In returns the ledger of the workspace.
func In(dirs paths.Dirs) Ledger {
	path := filepath.Join(dirs.StateDir(), "trust.json")
	return Ledger{statefile.File[map[string]trustedFile]{Path: path, Version: formatVersion}}
}

// Untrusted returns those of files whose content has never been trusted at their path.
func (l Ledger) Untrusted(files []File) ([]Change, error) {
	if len(files) == 0 {
		return nil, nil
	}
	records, err := l.file.Read()
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, file := range files {
		if known := records[file.Path]; !slices.Contains(known.Hashes, file.hash()) {
			changes = append(changes, Change{file, known.Last})
		}
	}
	return changes, nil
}

// Accept trusts the changes from now on. Earlier contents stay trusted, so
// that switching branches asks nothing new.
func (l Ledger) Accept(changes []Change) error {
	return l.file.Update(func(records *map[string]trustedFile) error {
		if *records == nil {
			*records = map[string]trustedFile{}
		}
		for _, change := range changes {
			trusted := (*records)[change.Path]
			trusted.Hashes = append(trusted.Hashes, change.hash())
			trusted.Last = change.Text()
			(*records)[change.Path] = trusted
		}
		return nil
	})
}
