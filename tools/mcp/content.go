package mcp

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/files/picture"
)

const (
	// maxImages keeps one result from filling the window, or making every later request too large.
	maxImages = 8
	// maxCompared keeps the comparison of a result's two forms from taking quadratic time.
	maxCompared = 500
)

// convert makes a result of what the server sent.
func (c *connection) convert(from *protocol.CallToolResult) tools.Result {
	result := tools.Result{Failed: from.IsError}
	var parts []string
	addImage := func(encoded string) {
		if len(result.Images) == maxImages {
			parts = append(parts, fmt.Sprintf("[an image is left out: a result may have %d]", maxImages))
			return
		}
		image, caption, err := picture.Fit(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		if err != nil {
			caption = fmt.Sprintf("an image is left out: %v", err)
		} else {
			result.Images = append(result.Images, image)
		}
		parts = append(parts, "["+caption+"]")
	}
	var hasMedia, hasLink bool
	for _, content := range from.Content {
		switch content := content.(type) {
		case protocol.TextContent:
			parts = append(parts, content.Text)
		case protocol.ImageContent:
			hasMedia = true
			addImage(content.Data)
		case protocol.AudioContent:
			parts, hasMedia = append(parts, fmt.Sprintf("[audio (%s) is left out]", content.MIMEType)), true
		case protocol.ResourceLink:
			link := fmt.Sprintf("[resource %s] %s %s", content.URI, content.Name, content.Description)
			parts = append(parts, strings.TrimSpace(link))
			hasLink = true
		case protocol.EmbeddedResource:
			switch resource := content.Resource.(type) {
			case protocol.TextResourceContents:
				parts = append(parts, fmt.Sprintf("[resource %s]\n%s", resource.URI, resource.Text))
			case protocol.BlobResourceContents:
				hasMedia = true
				if strings.HasPrefix(resource.MIMEType, "image/") {
					addImage(resource.Blob)
				} else if raw, isText := blobText(resource.Blob); isText {
					parts = append(parts, fmt.Sprintf("[resource %s]\n%s", resource.URI, raw))
				} else {
					parts = append(parts, fmt.Sprintf("[binary resource %s (%s) is left out]", resource.URI, resource.MIMEType))
				}
			}
		}
	}
	// Most servers repeat structured content in the text, but some only sum it up there.
	// In a result with media, it repeats the media's bytes.
	if from.RawStructuredContent != nil && !hasMedia && !repeats(parts, from.RawStructuredContent) {
		parts = append(parts, string(from.RawStructuredContent))
	}
	if hasLink && c.listed.Load().resources {
		parts = append(parts, "[this server's "+readResource+" tool reads a resource]")
	}
	result.Text = cmp.Or(text.Valid([]byte(strings.Join(parts, "\n"))), "[no output]")
	// Masked here because, after Adopt, renewed tokens are added to this
	// connection's masker and not to the agent's.
	if c.URL != "" {
		result.Text = c.options.Launcher.Secrets.Mask(result.Text)
	}
	return result
}

// repeats reports whether the texts hold JSON, or else every value that structured does.
func repeats(texts []string, structured json.RawMessage) bool {
	isJSON := func(text string) bool { return strings.ContainsAny(text, "{[") && json.Valid([]byte(text)) }
	if slices.ContainsFunc(texts, isJSON) {
		return true
	}
	// Decoding takes many times the size, and so many values would not be compared.
	if len(texts) == 0 || text.CheckJSON(structured, 10*maxCompared) != nil {
		return false
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(structured))
	decoder.UseNumber()
	joined := strings.Join(texts, "\n")
	return joined != "" && decoder.Decode(&value) == nil && holds(joined, value, new(maxCompared))
}

// holds reports whether the text has every value. It stops searching once the budget in left is used up.
func holds(text string, value any, left *int) bool {
	switch value := value.(type) {
	case map[string]any:
		return holds(text, slices.Collect(maps.Values(value)), left)
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !holds(text, item, left) })
	default:
		*left--
		return value == nil || *left >= 0 && strings.Contains(text, fmt.Sprint(value))
	}
}

// blobText decodes a resource's blob, and reports whether it holds text.
func blobText(blob string) ([]byte, bool) {
	raw, err := base64.StdEncoding.DecodeString(blob)
	return raw, err == nil && utf8.Valid(raw) && !bytes.Contains(raw, []byte{0})
}
