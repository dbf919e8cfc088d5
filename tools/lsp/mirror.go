package lsp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// maxOpen is how many documents stay open between calls.
const maxOpen = 24

// mirror is what a server has been told about the files.
type mirror struct {
	disk      snapshot
	documents map[string]*document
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
	if events := now.since(c.disk, hidden); events != nil {
		c.notify("workspace/didChangeWatchedFiles", map[string][]fileEvent{"changes": events})
		c.generation++
	}
	c.disk = now
	recent := slices.SortedFunc(maps.Values(c.documents), func(a, b *document) int { return b.used.Compare(a.used) })
	for i, d := range recent {
		switch text, err := loadSource(d.path); {
		case err != nil || i >= maxOpen || hidden(d.path):
			c.shut(d)
			c.generation++
		case text.Text != d.Text:
			d.source = text
			c.change(d)
			c.generation++
		}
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
		c.introduce(d)
	}
	d.used = time.Now()
	return d, nil
}

func (c *client) introduce(d *document) {
	c.documents[d.path], d.opened, d.openedIn = d, time.Now(), c.generation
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
	if json.Unmarshal(c.can.Sync, &wanted) == nil && offered(wanted.Save) {
		saved := d.params()
		saved.Text = &params.Changes[0].Text
		c.notify("textDocument/didSave", saved)
	}
}

func (c *client) nextVersion(d *document) documentParams {
	c.version++
	c.inbox.expect(d.path, c.version)
	params := d.params()
	params.Document.Version = c.version
	return params
}

func (c *client) shut(d *document) {
	delete(c.documents, d.path)
	c.inbox.expect(d.path, 0)
	c.notify("textDocument/didClose", d.params())
}
