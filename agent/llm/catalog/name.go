package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// name is a model's id without a gateway's spelling. Both us.anthropic.claude-opus-4-5-20251101-v1:0
// and anthropic/claude-4.5-opus are the brand claude, the word opus and the version 4, 5.
type name struct {
	brand   string
	words   []string
	version []int
	// sized is set if a word counts the weights, as 7b does.
	sized bool
}

var (
	closedBrands = []string{"claude", "gpt", "gemini", "grok"}
	openBrands   = []string{"deepseek", "kimi", "glm", "mistral", "magistral", "codestral", "qwen", "minimax"}
	// emptyWords say nothing of a model's limits or price.
	emptyWords = []string{"latest", "preview", "exp", "default", "thinking", "1m", "v"}

	// stamps are dates, and Bedrock's revisions.
	stamps = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\d{4}-\d\d-\d\d|preview-\d\d-\d+|\d{4,}|-v\d:\d+|-v1$`)
	})
	tokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+[bmo]\b|\d+|[a-z]+`) })
)

func parseName(id string) name {
	id = strings.ToLower(id[strings.LastIndexByte(id, '/')+1:])
	brands := slices.Concat(closedBrands, openBrands)
	if !slices.ContainsFunc(brands, func(brand string) bool { return strings.Contains(id, brand) }) {
		return name{}
	}
	var n name
	for _, token := range tokens().FindAllString(stamps().ReplaceAllString(id, "-"), -1) {
		number, err := strconv.Atoi(token)
		switch {
		case n.brand == "" && slices.Contains(brands, token):
			n.brand = token
		case n.brand == "" || token == n.brand || slices.Contains(emptyWords, token):
		case err == nil:
			n.version = append(n.version, number)
		case token == "4o":
			n.version, n.words = append(n.version, 4), append(n.words, token)
		default:
			n.words = append(n.words, token)
			n.sized = n.sized || token[0] <= '9'
		}
	}
	if len(n.version) == 2 && n.version[1] == 0 {
		n.version = n.version[:1]
	}
	slices.Sort(n.words)
	return n
}

// closed reports whether only the maker has the weights, so that whoever offers the model passes on the maker's.
func (n name) closed() bool {
	return slices.Contains(closedBrands, n.brand) && !slices.Contains(n.words, "oss")
}

func (n name) equal(other name) bool {
	return n.brand == other.brand && slices.Equal(n.words, other.words) && slices.Equal(n.version, other.version)
}

// shared counts the words of other that n has too.
func (n name) shared(other name) int {
	count := 0
	for _, word := range other.words {
		if slices.Contains(n.words, word) {
			count++
		}
	}
	return count
}

// mayFollow reports whether n may take after other. An old model lacks what later ones have, and so does a small one.
func (n name) mayFollow(other name) bool {
	if n.sized || other.sized || n.closed() != other.closed() {
		return false
	}
	return len(n.version) == 0 || len(other.version) > 0 && slices.Compare(other.version, n.version) <= 0
}

// IsClaude reports whether the id is that of a Claude model, however it is spelt.
func IsClaude(model string) bool { return parseName(model).brand == "claude" }

// ThinksAdaptively is true from Claude 4.6 on. Earlier ones take a budget of tokens, which the newest refuse.
func ThinksAdaptively(model string) bool {
	n := parseName(model)
	return n.brand == "claude" && (len(n.version) == 0 || slices.Compare(n.version, []int{4, 6}) >= 0)
}
