package chat

import (
	"bytes"
	"encoding/json"
	"strings"
)

// detail is a block of OpenRouter's reasoning_details, or a piece of one. Its fields
// vary with the model, and all must be sent back in later requests.
type detail map[string]json.RawMessage

// details joins streamed pieces into the blocks that the model made, since a
// signature holds only for a whole block.
type details []*detailBlock

type detailBlock struct {
	fields detail
	text   strings.Builder
}

// textField names the field that arrives in pieces, if any does.
func (d detail) textField() string {
	switch string(d["type"]) {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	default:
		return ""
	}
}

func (d *details) add(pieces []detail) {
	for _, piece := range pieces {
		if len(*d) == 0 || !(*d)[len(*d)-1].goesOnWith(piece) {
			*d = append(*d, &detailBlock{fields: detail{}})
		}
		block := (*d)[len(*d)-1]
		for name, value := range piece {
			var text string
			if name == piece.textField() && json.Unmarshal(value, &text) == nil {
				block.text.WriteString(text)
			} else if filled(value) || block.fields[name] == nil {
				block.fields[name] = value
			}
		}
	}
}

func filled(value json.RawMessage) bool { return present(value) && string(value) != `""` }

// goesOnWith reports whether piece is part of the block. A signature ends one.
func (b *detailBlock) goesOnWith(piece detail) bool {
	return piece.textField() != "" && piece.textField() == b.fields.textField() &&
		bytes.Equal(piece["index"], b.fields["index"]) &&
		(!filled(b.fields["signature"]) || !filled(piece["text"]))
}

func (d details) joined() []detail {
	blocks := make([]detail, len(d))
	for i, block := range d {
		if field := block.fields.textField(); field != "" {
			block.fields[field], _ = json.Marshal(block.text.String()) // a string always encodes
		}
		blocks[i] = block.fields
	}
	return blocks
}
