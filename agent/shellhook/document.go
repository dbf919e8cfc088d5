package shellhook

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"

	"agentrc/internal/jsonc"
	"agentrc/internal/text"
)

// document is a file of hooks.
type document struct{ *jsonc.Document }

// member is one key of an object, with its value.
type member struct {
	key   string
	value hujson.Value
	// at is the key's name:line.
	at string
}

func readDocument(name string, content []byte) (*document, error) {
	doc, err := jsonc.Parse(name, text.UTF8(content), text.MaxValues)
	if syntax, is := errors.AsType[*jsonc.SyntaxError](err); is {
		err = fmt.Errorf("%s:%d: not valid JSON: %s", name, syntax.Line, syntax.Problem)
	}
	return &document{doc}, err
}

// members lists an object in order, repeated keys included. For any other value the error says want.
func (d *document) members(value hujson.Value, want string) ([]member, error) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("%s: %s", d.At(value), want)
	}
	members := make([]member, len(object.Members))
	for i, m := range object.Members {
		members[i] = member{jsonc.Key(m), m.Value, d.At(m.Name)}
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
	if json.Unmarshal(jsonc.Plain(m.value), target) != nil {
		return fmt.Errorf("%s: %s must be %s", m.at, m.key, kind)
	}
	return nil
}
