package llm

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"agentrc/internal/text"
)

// Each limit is the tightest of any API's.
const (
	maxIDLength   = 40
	maxNameLength = 64
	maxImageBytes = (5 << 20) / 4 * 3 // 5 MiB in base64
)

// validUTF8 replaces each bad byte as encoding/json does, so that a message is
// the same before and after its trip through the log.
func validUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

// cleanText returns valid text, or false if there is only white space.
func cleanText(text string) (string, bool) {
	if strings.TrimSpace(text) == "" {
		return "", false
	}
	return validUTF8(text), true
}

func nameRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
		return r
	}
	return '_'
}

func validName(name string, limit int) bool {
	for _, r := range name {
		if nameRune(r) != r {
			return false
		}
	}
	return name != "" && len(name) <= limit
}

func cleanName(name string) string {
	name = strings.Map(nameRune, name)
	return cmp.Or(name[:min(len(name), maxNameLength)], "unnamed")
}

// surrogates matches an escaped backslash, a surrogate pair, or half of one.
var surrogates = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f]..`)
})

// cleanArgs returns a JSON object that strict parsers take.
func cleanArgs(args string) string {
	args, _ = text.RepairJSON(validUTF8(args))
	if !strings.HasPrefix(args, "{") {
		return "{}"
	}
	if !strings.Contains(args, `\ud`) && !strings.Contains(args, `\uD`) {
		return args
	}
	return surrogates().ReplaceAllStringFunc(args, func(escape string) string {
		if len(escape) == len(`\ud800`) {
			return `\ufffd`
		}
		return escape
	})
}

// cleanImage returns the image under its true type, or a note in its place.
func cleanImage(image Part, accepted bool) Part {
	if !accepted {
		return TextPart("[An image was left out: the provider refused it.]")
	}
	if len(image.Data) > maxImageBytes {
		return TextPart("[An image was left out: it is larger than 3.75 MiB.]")
	}
	mediaType := http.DetectContentType(image.Data)
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return Part{Kind: PartImage, MediaType: mediaType, Data: image.Data}
	default:
		return TextPart("[An image was left out: it is not PNG, JPEG, GIF or WebP.]")
	}
}

// cleanTools leaves out a tool whose name would get the whole request refused.
func cleanTools(tools []Tool) []Tool {
	clean := make([]Tool, 0, len(tools))
	seen := make(map[string]bool, len(tools))
	for _, tool := range tools {
		if validName(tool.Name, maxNameLength) && !seen[tool.Name] {
			seen[tool.Name] = true
			clean = append(clean, tool)
		}
	}
	return clean
}
