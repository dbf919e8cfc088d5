package mcp

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/tools"
	"agentrc/tools/files/picture"
)

// maxImages keeps one result from filling the window, or making every later request too large.
const maxImages = 8

func convert(from *protocol.CallToolResult) tools.Result {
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
	hasText := false
	for _, content := range from.Content {
		switch content := content.(type) {
		case protocol.TextContent:
			parts, hasText = append(parts, content.Text), hasText || content.Text != ""
		case protocol.ImageContent:
			addImage(content.Data)
		case protocol.AudioContent:
			parts = append(parts, fmt.Sprintf("[audio (%s) is left out]", content.MIMEType))
		case protocol.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[resource %s] %s %s", content.URI, content.Name, content.Description)))
		case protocol.EmbeddedResource:
			switch resource := content.Resource.(type) {
			case protocol.TextResourceContents:
				parts, hasText = append(parts, fmt.Sprintf("[resource %s]\n%s", resource.URI, resource.Text)), true
			case protocol.BlobResourceContents:
				if strings.HasPrefix(resource.MIMEType, "image/") {
					addImage(resource.Blob)
				} else {
					parts = append(parts, fmt.Sprintf("[binary resource %s (%s) is left out]", resource.URI, resource.MIMEType))
				}
			}
		}
	}
	// A server is asked to repeat structured content in its other content, so it is only a stand-in.
	if !hasText && len(result.Images) == 0 && from.StructuredContent != nil {
		parts = append(parts, string(from.RawStructuredContent))
	}
	result.Text = cmp.Or(tools.ValidText([]byte(strings.Join(parts, "\n"))), "[no output]")
	return result
}
