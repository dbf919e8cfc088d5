package mcpfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/internal/text"
)

const blanks = " \t\n"

// Has reports whether the file declares the server.
func (f *File) Has(name string) bool { return f.doc.Root.Find(pointer(f.key, name)) != nil }

// Add declares a server that the file does not have.
func (f *File) Add(name string, declaration Declaration) error {
	if f.servers() == nil {
		if err := f.put([]byte("{}"), f.key); err != nil {
			return err
		}
	}
	var value bytes.Buffer
	encoder := text.NewEncoder(&value)
	encoder.SetIndent(f.indent()+f.indent(), f.indent())
	if err := encoder.Encode(declaration); err != nil {
		return err
	}
	return f.put(bytes.TrimSpace(value.Bytes()), f.key, name)
}

// Remove takes a server out, however often it is declared.
func (f *File) Remove(name string) error { return f.remove(f.key, name) }

// Enable turns a server on or off, by the key that its declaration already has.
func (f *File) Enable(name string, on bool) error {
	if !f.Has(name) {
		return fmt.Errorf("%s has no server %q", f.name, name)
	}
	if len(f.Servers()) < len(f.servers().Members) {
		return fmt.Errorf("%s declares a server twice; remove one of the two first", f.name)
	}
	if err := f.remove(f.key, name, "disabled"); err != nil {
		return err
	}
	switch {
	case f.doc.Root.Find(pointer(f.key, name, "enabled")) != nil:
		return f.put(fmt.Append(nil, on), f.key, name, "enabled")
	case !on:
		return f.put([]byte("true"), f.key, name, "disabled")
	}
	return nil
}

// Bytes returns the content, with the byte order mark and the line ends that it came with.
func (f *File) Bytes() []byte {
	content := f.doc.Root.Pack()
	if bytes.Contains(f.original, []byte("\r\n")) {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	if mark := []byte("\uFEFF"); bytes.HasPrefix(f.original, mark) {
		content = slices.Concat(mark, content)
	}
	return content
}

func pointer(path ...string) string {
	var joined strings.Builder
	for _, name := range path {
		joined.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name))
	}
	return joined.String()
}

func (f *File) patch(op string, value []byte, path []string) error {
	quoted, _ := json.Marshal(pointer(path...))
	return f.doc.Root.Patch(fmt.Appendf(nil, `[{"op":%q,"path":%s,"value":%s}]`, op, quoted, value))
}

func (f *File) remove(path ...string) error {
	for f.doc.Root.Find(pointer(path...)) != nil {
		parent, isObject := f.doc.Root.Find(pointer(path[:len(path)-1]...)).Value.(*hujson.Object)
		if !isObject {
			return nil
		}
		// A comment before the last member would bring that member's indent to the closing brace.
		closing := slices.Clone(parent.AfterExtra[len(bytes.TrimRight(parent.AfterExtra, blanks)):])
		if err := f.patch("remove", []byte("null"), path); err != nil {
			return err
		}
		if bytes.Contains(closing, []byte("\n")) {
			parent.AfterExtra = slices.Concat(bytes.TrimRight(parent.AfterExtra, blanks), closing)
		}
	}
	return nil
}

// put sets a member, and lays out a new one like its neighbours. Formatting the whole file would change every line.
func (f *File) put(value []byte, path ...string) error {
	existed := f.doc.Root.Find(pointer(path...)) != nil
	parent, isObject := f.doc.Root.Find(pointer(path[:len(path)-1]...)).Value.(*hujson.Object)
	if !isObject {
		return fmt.Errorf("%s: %s is not an object", f.name, strings.Join(path[:len(path)-1], "."))
	}
	if err := f.patch("add", value, path); err != nil || existed {
		return err
	}
	added := &parent.Members[len(parent.Members)-1]
	added.Value.BeforeExtra = hujson.Extra(" ")
	onOneLine := !bytes.Contains(value, []byte("\n")) && !bytes.Contains(parent.Members[0].Name.BeforeExtra, []byte("\n"))
	if len(parent.Members) > 1 && onOneLine {
		added.Name.BeforeExtra = append(added.Name.BeforeExtra, ' ')
		return nil
	}
	newLine := func(before hujson.Extra, depth int) hujson.Extra {
		return slices.Concat(bytes.TrimRight(before, blanks), []byte("\n"+strings.Repeat(f.indent(), depth)))
	}
	added.Name.BeforeExtra = newLine(added.Name.BeforeExtra, len(path))
	parent.AfterExtra = newLine(parent.AfterExtra, len(path)-1)
	return nil
}

// indent is that of the first indented line.
func (f *File) indent() string {
	var indent string
	for line := range strings.Lines(text.Decode(f.original)) {
		if rest := strings.TrimLeft(line, " \t"); strings.HasPrefix(rest, `"`) {
			indent = cmp.Or(indent, line[:len(line)-len(rest)])
		}
	}
	return cmp.Or(indent, "  ")
}
