package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxOpen is how many documents stay open between calls, not counting the blank ones.
const maxOpen, maxBlank = 24, 300

// errOutdated calls for a new process, since servers remember which packages they did not find.
var errOutdated = errors.New("packages are being installed; try again when that is done")

// syncState is what a server has been told about the files.
type syncState struct {
	disk      snapshot
	documents map[string]*document
	// blanked holds the hidden files that the server takes for empty.
	blanked map[string]bool
	// generation counts the changes, and version the texts sent.
	generation, version int
}

// document is a file whose text the server has from us, and not from the disk.
type document struct {
	*source
	path string
	// opened and openedIn are when, and in which generation, the server was made to check it afresh.
	opened, used time.Time
	openedIn     int
}

func (d *document) params() documentParams {
	return documentParams{Document: textDocument{URI: uriOf(d.path)}}
}

// sync tells the server of all that has changed on the disk, whoever changed it.
func (c *client) sync(ctx context.Context, hidden func(string) bool) error {
	now, err := scan(ctx, c.root, len(c.disk))
	if err != nil {
		return err
	}
	events := now.since(c.disk, hidden)
	if slices.ContainsFunc(events, func(e fileEvent) bool { return c.readsOnlyAtStart(e.URI.named()) }) {
		return errOutdated
	}
	if events != nil {
		c.notify("workspace/didChangeWatchedFiles", map[string][]fileEvent{"changes": events})
		c.generation++
	}
	c.disk = now
	recent := slices.SortedFunc(maps.Values(c.documents), func(a, b *document) int { return b.used.Compare(a.used) })
	for i, d := range recent {
		text, err := loadSource(d.path)
		switch {
		case err != nil || i >= maxOpen || hidden(d.path):
			c.closeDocument(d)
			c.generation++
		case text.Text != d.Text:
			d.source = text
			c.change(d)
			c.generation++
		}
	}
	return nil
}

// blank tells a server that the hidden files are empty. With no sandbox to keep it from reading them,
// it would quote them wherever they are used: in a constant's value, an error or an inlined call.
func (c *client) blank(hidden func(string) bool) error {
	for path := range c.blanked {
		if _, kept := c.disk[path]; !kept {
			c.closeDocument(&document{path: path})
		}
	}
	for path := range c.disk {
		if !c.serves(path) || c.blanked[path] || !hidden(path) {
			continue
		}
		if len(c.blanked) == maxBlank {
			return fmt.Errorf("with no sandbox, %s cannot be kept from the over %d files of its language that you "+
				"may not read", c.Name, maxBlank)
		}
		c.sendOpen(&document{source: &source{}, path: path})
		c.blanked[path] = true
		c.generation++
	}
	return nil
}

// open makes sure that the server has a file's text.
func (c *client) open(path string) (*document, error) {
	d := c.documents[path]
	if d == nil {
		text, err := loadSource(path)
		if err != nil {
			return nil, err
		}
		d = &document{source: text, path: path}
		// The call was allowed to read it.
		if c.blanked[path] {
			c.closeDocument(d)
		}
		c.track(d)
	}
	d.used = time.Now()
	return d, nil
}

func (c *client) track(d *document) {
	c.documents[d.path], d.opened, d.openedIn = d, time.Now(), c.generation
	c.sendOpen(d)
}

func (c *client) sendOpen(d *document) {
	params := c.nextVersion(d)
	params.Document.Language, params.Document.Text = c.languageOf(d.path), new(d.served())
	c.notify("textDocument/didOpen", params)
}

func (c *client) change(d *document) {
	params := c.nextVersion(d)
	params.Changes = []wholeText{{d.served()}}
	c.notify("textDocument/didChange", params)

	// Some servers check a file only when it is saved. The capability may be a number, which asks for nothing.
	var wanted struct{ Save json.RawMessage }
	if json.Unmarshal(c.caps.Sync, &wanted) == nil && offered(wanted.Save) {
		saved := d.params()
		saved.Text = &params.Changes[0].Text
		c.notify("textDocument/didSave", saved)
	}
}

func (c *client) nextVersion(d *document) documentParams {
	c.version++
	c.handler.expect(d.path, c.version)
	params := d.params()
	params.Document.Version = c.version
	return params
}

func (c *client) closeDocument(d *document) {
	delete(c.documents, d.path)
	delete(c.blanked, d.path)
	c.handler.expect(d.path, 0)
	c.notify("textDocument/didClose", d.params())
}
