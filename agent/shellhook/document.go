package shellhook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/tools/text"
)

// document is commented JSON whose values know their lines.
type document struct {
	name     string
	newlines []int
}

// member is one key of an object, with its value.
type member struct {
	key   string
	value hujson.Value
	// at is the key's name:line.
	at string
}

// readDocument returns the top value. A file with no value holds an empty object.
func readDocument(name string, content []byte) (*document, hujson.Value, error) {
	// The parser wants a line comment ended, even the file's last.
	content = slices.Concat(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\n"))
	d := &document{name: name}
	for offset, char := range content[:len(content)-1] {
		if char == '\n' {
			d.newlines = append(d.newlines, offset)
		}
	}
	if err := text.CheckJSON(content, text.MaxValues); err != nil {
		return nil, hujson.Value{}, fmt.Errorf("%s: %w", name, err)
	}
	top, err := hujson.Parse(content)
	if err == nil {
		return d, top, nil
	}
	if empty, emptyErr := hujson.Parse(append(content, "{}"...)); emptyErr == nil {
		return d, empty, nil
	}
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr != nil {
		return nil, top, fmt.Errorf("%s: %w", name, err)
	}
	return nil, top, fmt.Errorf("%s:%d: not valid JSON: %s", name, min(line, len(d.newlines)+1), strings.SplitN(err.Error(), ": ", 3)[2])
}

// at gives a value's name:line.
func (d *document) at(value hujson.Value) string {
	before, _ := slices.BinarySearch(d.newlines, value.StartOffset)
	return fmt.Sprintf("%s:%d", d.name, before+1)
}

// members lists an object in order, repeated keys included. For any other value the error says want.
func (d *document) members(value hujson.Value, want string) ([]member, error) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("%s: %s", d.at(value), want)
	}
	members := make([]member, len(object.Members))
	for i, m := range object.Members {
		members[i] = member{m.Name.Value.(hujson.Literal).String(), m.Value, d.at(m.Name)}
	}
	return members, nil
}

func (m member) elements(example string) ([]hujson.Value, error) {
	array, ok := m.value.Value.(*hujson.Array)
	if !ok {
		return nil, fmt.Errorf("%s: %s must be a list, such as %s", m.at, m.key, example)
	}
	return array.Elements, nil
}

// decode leaves target alone if the member is absent or null.
func decode[T any](m member, target *T, kind string) error {
	if m.value.Value == nil {
		return nil
	}
	value := m.value.Clone()
	value.Minimize()
	if json.Unmarshal(value.Pack(), target) != nil {
		return fmt.Errorf("%s: %s must be %s", m.at, m.key, kind)
	}
	return nil
}
