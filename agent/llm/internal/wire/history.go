package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"

	"agentrc/agent/llm"
	"agentrc/internal/text"
)

// History is the list of messages in a request, as JSON. It is nearly all of
// the body, so it is encoded once, apart from the envelope of other fields.
// Through go-openai's types it would be scanned again at each level of nesting,
// and would lose signatures and cache marks.
type History struct {
	field   string
	buffer  bytes.Buffer
	encoder *json.Encoder
	err     error
}

// NewHistory starts the list that fills a field which the envelope has as null.
func NewHistory(field string, req llm.Request) *History {
	h := &History{field: field}
	size := 2 * len(req.System)
	for _, tool := range req.Tools {
		size += len(tool.Description) + len(tool.Schema) + 128
	}
	for _, message := range req.Messages {
		for _, part := range message.Parts {
			size += (len(part.Text)+len(part.Args)+len(part.Data))*4/3 + len(part.Opaque) + 128
		}
	}
	h.buffer.Grow(size)
	h.buffer.WriteString(`{"` + field + `":[`)
	h.encoder = text.NewEncoder(&h.buffer)
	return h
}

// Add appends an element.
func (h *History) Add(element any) {
	h.separate()
	if err := h.encoder.Encode(element); err != nil {
		h.err = err
		return
	}
	h.buffer.Truncate(h.buffer.Len() - len("\n"))
}

// AddRaw appends an element that is JSON already.
func (h *History) AddRaw(element []byte) {
	h.separate()
	h.buffer.Write(element)
}

// AddMessage appends a message whose content is the elements that fill adds.
func (h *History) AddMessage(role llm.Role, fill func()) {
	h.separate()
	h.buffer.WriteString(`{"role":"`)
	h.buffer.WriteString(string(role))
	h.buffer.WriteString(`","content":[`)
	fill()
	h.buffer.WriteString("]}")
}

func (h *History) separate() {
	if !bytes.HasSuffix(h.buffer.Bytes(), []byte("[")) {
		h.buffer.WriteByte(',')
	}
}

// patched returns the envelope's fields but for the list, with the service's patches.
func (h *History) patched(envelope []byte, patches []string) ([]byte, error) {
	envelope = bytes.Replace(envelope, []byte(`"`+h.field+`":null,`), nil, 1)
	for _, patch := range patches {
		if patch == "" {
			continue
		}
		var err error
		envelope, err = merge(envelope, objectOf([]byte(patch)))
		if err != nil {
			return nil, err
		}
	}
	return envelope, nil
}

// body joins the list, those fields and the user's extra ones.
func (h *History) body(envelope []byte, extra map[string]json.RawMessage) ([]byte, error) {
	if h.err != nil {
		return nil, h.err
	}
	if len(extra) > 0 {
		extra = maps.Clone(extra)
		delete(extra, h.field)
		var err error
		envelope, err = merge(envelope, extra)
		if err != nil {
			return nil, fmt.Errorf("the provider's body: %w", err)
		}
	}
	return append(append(h.buffer.Bytes(), "],"...), envelope[1:]...), nil
}

// merge applies a JSON merge patch (RFC 7386).
func merge(target []byte, patch map[string]json.RawMessage) ([]byte, error) {
	fields := objectOf(target)
	if fields == nil {
		fields = object{}
	}
	for name, value := range patch {
		var err error
		if inner := objectOf(value); inner != nil {
			fields[name], err = merge(fields[name], inner)
			if err != nil {
				return nil, err
			}
		} else if string(value) == "null" {
			delete(fields, name)
		} else {
			fields[name] = value
		}
	}
	return json.Marshal(fields)
}
