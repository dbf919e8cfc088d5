// Package zed adds the agent to the settings of the Zed editor.
package zed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"agentrc/internal/jsonc"
	"agentrc/internal/text"
)

// WithAgent sets the agent's entry in Zed's settings. Every other byte
// stays, which the library's Patch and Format do not promise.
func WithAgent(settings []byte, executable string) ([]byte, error) {
	content := bytes.TrimPrefix(settings, []byte("\uFEFF"))
	bom := settings[:len(settings)-len(content)]
	doc, err := jsonc.Parse("it", content, text.MaxValues)
	if err != nil {
		return nil, fmt.Errorf("%w; correct that, and run this again", err)
	}
	style := layout{newline: doc.Newline, indent: "  "}
	object, ok := doc.Root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it must hold one object")
	}
	if len(object.Members) > 0 {
		if before := object.Members[0].Name.BeforeExtra; bytes.Contains(before, []byte("\n")) {
			last := before[bytes.LastIndexByte(before, '\n')+1:]
			style.indent = cmp.Or(string(last[:len(last)-len(bytes.TrimLeft(last, " \t"))]), style.indent)
		}
	}
	for depth, name := range []string{"agent_servers", "agent"} {
		object, ok = style.member(object, depth, name).Value.(*hujson.Object)
		if !ok {
			return nil, fmt.Errorf("%q must be an object", name)
		}
	}
	const depth = 2
	if runsAnother(hujson.Value{Value: object}, executable) {
		return nil, errors.New(`its entry "agent" in "agent_servers" runs another program; " +
"rename or remove that entry, and run this again`)
	}
	style.member(object, depth, "type").Value = hujson.String("custom")
	style.member(object, depth, "command").Value = hujson.Literal(text.JSON(executable))
	// Flags that the user has added, such as a model, stay.
	args := style.member(object, depth, "args")
	list, ok := args.Value.(*hujson.Array)
	if !ok || !slices.ContainsFunc(list.Elements, func(arg hujson.Value) bool { return isString(arg, "--acp") }) {
		args.Value = &hujson.Array{Elements: []hujson.Value{{Value: hujson.String("--acp")}}}
	}
	style.member(object, depth, "env")
	return slices.Concat(bom, doc.Root.Pack()), nil
}

// runsAnother reports whether the entry runs a different program or a wrapper, not this one at an old path.
func runsAnother(entry hujson.Value, executable string) bool {
	var known struct {
		Command string
		Args    []string
	}
	if json.Unmarshal(jsonc.Plain(entry), &known) != nil {
		return true
	}
	moved := slices.Contains(known.Args, "--acp") && filepath.Base(known.Command) == filepath.Base(executable)
	return known.Command != "" && known.Command != executable && !moved
}

func isString(value hujson.Value, want string) bool {
	literal, ok := value.Value.(hujson.Literal)
	return ok && literal.String() == want
}

// layout is how a JSON file breaks and indents its lines.
type layout struct{ newline, indent string }

func (l layout) line(depth int) []byte {
	return append([]byte(l.newline), bytes.Repeat([]byte(l.indent), depth)...)
}

// member finds a value in an object that lies depth deep. One that is missing is added, as an empty object.
func (l layout) member(object *hujson.Object, depth int, name string) *hujson.Value {
	for i, member := range slices.Backward(object.Members) {
		if isString(member.Name, name) {
			return &object.Members[i].Value
		}
	}
	// A comment at the object's end stays with the member that it follows.
	before := slices.Concat(bytes.TrimRight(object.AfterExtra, " \t\r\n"), l.line(depth+1))
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: before, Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: &hujson.Object{}},
	}
	if count := len(object.Members); count > 0 && object.Members[count-1].Value.AfterExtra != nil {
		added.Value.AfterExtra = []byte{} // a trailing comma
	}
	object.Members, object.AfterExtra = append(object.Members, added), l.line(depth)
	return &object.Members[len(object.Members)-1].Value
}
