package acp

import (
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/text"
)

// Editors draw text as Markdown, in which a file or a program could hide words, or load a picture from anywhere.

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "__", `\_\_`, "[", `\[`, "<", `\<`, "~~", `\~\~`,
)

// plain makes text show as it is.
func plain(text string) string { return markdownEscaper.Replace(render.Safe(text)) }

// fenced puts text in a code block that nothing in it can end.
func fenced(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// clip bounds a text that must go in one update.
func clip(content string) string {
	if len(content) <= maxChunk {
		return content
	}
	kept := text.Clip([]byte(content[:maxChunk+1]), maxChunk)
	return fmt.Sprintf("%s\n[%d more bytes]", kept, len(content)-len(kept))
}

func markdown(text string) sdk.ToolCallContent { return sdk.ToolContent(sdk.TextBlock(text)) }

// printed shows what a program or a tool put out.
func printed(output string) sdk.ToolCallContent {
	return markdown(fenced("", render.Safe(render.LastDrawn(render.Uncolored(clip(output))))))
}
