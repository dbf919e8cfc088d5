package gemini

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxPathSteps bounds the nesting of streamed arguments.
const maxPathSteps = 1000

// partialArg is one value of a call's arguments, or a piece of a string. Vertex
// sends these in place of the whole if streamFunctionCallArguments is set.
type partialArg struct {
	JSONPath               string
	StringValue            *string
	NumberValue, BoolValue json.RawMessage
}

// size is the most memory that the value can take: each step of its path may make a node.
func (a partialArg) size() int {
	const nodeBytes = 128
	size := len(a.JSONPath) + len(a.NumberValue) + len(a.BoolValue)
	if a.StringValue != nil {
		size += len(*a.StringValue)
	}
	return size + nodeBytes*(strings.Count(a.JSONPath, ".")+strings.Count(a.JSONPath, "["))
}

// partialArgs puts a call's arguments together.
type partialArgs struct {
	root *node
	// garbled is set if a value had no place, so that the arguments are not whole.
	garbled bool
}

// node is an object, an array or a plain value.
type node struct {
	// names are those of an object's children.
	names    []string
	children []*node
	text     []byte
	isText   bool
	literal  string
}

// pathStep matches .name, ['name'], ["name"] or [index].
var pathStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.([^.\[]+)|\['([^']+)'\]|\["([^"]+)"\]|\[(\d{1,9})\])`)
})

func (a *partialArgs) add(arg partialArg) {
	a.root = cmp.Or(a.root, &node{})
	target := a.root.find(arg.JSONPath)
	switch {
	case target == nil || target == a.root || len(target.children) > 0:
		a.garbled = true
	case arg.StringValue != nil:
		target.isText = true
		target.text = append(target.text, *arg.StringValue...)
	default:
		target.literal = cmp.Or(string(arg.NumberValue), string(arg.BoolValue))
	}
}

// String returns the arguments as JSON, or "" if none came in pieces.
func (a *partialArgs) String() string {
	if a.root == nil {
		return ""
	}
	var out strings.Builder
	a.root.write(&out)
	return out.String()
}

// find makes and returns the node at a path such as $.edits[0].path. It returns nil if there can be none.
func (n *node) find(path string) *node {
	path = strings.TrimPrefix(path, "$")
	for steps := 0; path != "" && n != nil; steps++ {
		match := pathStep().FindStringSubmatch(path)
		if match == nil || steps == maxPathSteps {
			return nil
		}
		path = path[len(match[0]):]
		if name := cmp.Or(match[1:4]...); name != "" {
			n = n.member(name)
		} else {
			index, _ := strconv.Atoi(match[4]) // the pattern takes only digits
			n = n.element(index)
		}
	}
	return n
}

func (n *node) member(name string) *node {
	if len(n.names) != len(n.children) {
		return nil
	}
	i := slices.Index(n.names, name)
	if i < 0 {
		i = len(n.names)
		n.names, n.children = append(n.names, name), append(n.children, &node{})
	}
	return n.children[i]
}

func (n *node) element(index int) *node {
	if len(n.names) > 0 || index > len(n.children) {
		return nil
	}
	if index == len(n.children) {
		n.children = append(n.children, &node{})
	}
	return n.children[index]
}

func (n *node) write(out *strings.Builder) {
	if len(n.children) == 0 {
		out.WriteString(n.plain())
		return
	}
	opener, closer := "[", "]"
	if len(n.names) > 0 {
		opener, closer = "{", "}"
	}
	out.WriteString(opener)
	for i, child := range n.children {
		if i > 0 {
			out.WriteString(",")
		}
		if len(n.names) > 0 {
			out.WriteString(quote(n.names[i]) + ":")
		}
		child.write(out)
	}
	out.WriteString(closer)
}

func (n *node) plain() string {
	if n.isText {
		return quote(string(n.text))
	}
	return cmp.Or(n.literal, "null")
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
