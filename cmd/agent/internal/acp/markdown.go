package acp

import (
	"fmt"
	"strings"

	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/text"
)

// Editors draw text as Markdown, in which a file or a program could hide words, or load a picture from anywhere.

// plain makes text show as it is.
func plain(text string) string {
	return strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "__", `\_\_`, "[", `\[`, "<", `\<`, "~~", `\~\~`).Replace(render.Safe(text))
}

// fenced puts text in a code block that nothing in it can end.
func fenced(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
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

func textBlock(text string) block { return block{Type: "text", Text: text} }

func markdown(text string) callContent { return callContent{Type: "content", Content: textBlock(text)} }

// printed shows what a program or a tool put out.
func printed(output string) callContent {
	return markdown(fenced("", render.Safe(render.LastDrawn(render.Uncolored(clip(output))))))
}
