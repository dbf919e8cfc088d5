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
type details struct {
	blocks []*detailBlock
	bytes  int
}

// fieldBytes stands for what a block, or a field of one, takes in memory beside its text.
const fieldBytes = 256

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

// add returns the readable text of the pieces.
func (d *details) add(pieces []detail) string {
	var readable strings.Builder
	for _, piece := range pieces {
		if len(d.blocks) == 0 || !d.blocks[len(d.blocks)-1].goesOnWith(piece) {
			d.blocks, d.bytes = append(d.blocks, &detailBlock{fields: detail{}}), d.bytes+fieldBytes
		}
		block := d.blocks[len(d.blocks)-1]
		for name, value := range piece {
			var text string
			isText := name == piece.textField() && json.Unmarshal(value, &text) == nil
			old := block.fields[name]
			switch {
			case isText:
				block.text.WriteString(text)
				readable.WriteString(text)
				d.bytes += len(text)
			case old == nil:
				block.fields[name], d.bytes = value, d.bytes+fieldBytes+len(name)+len(value)
			case filled(value):
				block.fields[name], d.bytes = value, d.bytes+len(value)-len(old)
			}
		}
	}
	return readable.String()
}

func filled(value json.RawMessage) bool { return present(value) && string(value) != `""` }

// goesOnWith reports whether piece is part of the block. A signature ends one.
func (b *detailBlock) goesOnWith(piece detail) bool {
	return piece.textField() != "" && piece.textField() == b.fields.textField() &&
		bytes.Equal(piece["index"], b.fields["index"]) &&
		(!filled(b.fields["signature"]) || !filled(piece["text"]))
}

func (d *details) joined() []detail {
	blocks := make([]detail, len(d.blocks))
	for i, block := range d.blocks {
		if field := block.fields.textField(); field != "" {
			block.fields[field], _ = json.Marshal(block.text.String()) // a string always encodes
		}
		blocks[i] = block.fields
	}
	return blocks
}
