package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var (
	// secretWords end a word in the name of a variable that holds a secret.
	secretWords = []string{"TOKEN", "KEY", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE"}
	// doubtfulWords are also in the names of plain settings, as in DESKTOP_SESSION, so the value must agree.
	doubtfulWords = []string{
		"AUTH", "AUTHORIZATION", "BEARER", "COOKIE", "CREDENTIAL", "CREDENTIALS", "CREDS", "DSN", "JWT", "KEYS",
		"PRIVATE", "SALT", "SECRETS", "SESSION", "TOKENS", "WEBHOOK",
	}
	// pointerWords end the name of one that holds only where a secret is, or what it is called.
	pointerWords = []string{
		"FILE", "PATH", "DIR", "URL", "URI", "ID", "NAME", "CMD", "COMMAND",
		"SOCK", "ADDRESS", "HOST", "DOMAIN", "ENDPOINT", "ARN", "HEADER", "PREFIX", "TYPE", "ALGORITHM", "MANAGER",
	}
	// digestWords name a value that is random, and public.
	digestWords = []string{
		"SHA", "SHA1", "SHA256", "COMMIT", "HASH", "DIGEST", "CHECKSUM", "REV", "REVISION", "VERSION", "REF", "TAG",
		"BRANCH", "ID", "HOSTNAME",
	}
	switches = []string{"true", "false", "yes", "no", "on", "off", "none", "null", "0", "1"}
)

var (
	// carried finds the secret within a longer value, such as a URL or a connection string. It is the last group.
	carried = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`://[^\s/:@]*:([^\s/]+)@`),
			regexp.MustCompile(`://([\w-]{20,})@`),
			regexp.MustCompile(`(?i)(?:password|passwd|pwd|secret|token|[a-z_?&]key|\bsig|"auth)` +
				`(?:=|" ?: ?")([^\s"&;,/][^\s"&;,]{3,})`),
			regexp.MustCompile(`(?i)\b(?:bearer|basic) ([\w.+/=~-]{12,})`),
		}
	})
	tokenPrefixes = []string{
		"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "sk-", "sk_live_", "rk_live_", "xoxb-", "xoxp-",
		"npm_", "pypi-", "hf_", "hvs.", "AKIA", "ASIA", "AIza", "eyJ",
	}
)

// Mark is what stands in for the secret of this name.
func Mark(name string) string { return markOpen + name + markClose }

// MayBeSecret judges a variable or a setting by its name and by the shape of its value. In doubt it says yes.
func MayBeSecret(name, value string) bool {
	return isWholeSecret(name, value) || len(secretsWithin(value)) > 0
}

func isWholeSecret(name, value string) bool {
	if value == "" || slices.Contains(switches, strings.ToLower(value)) {
		return false
	}
	words := wordsOf(name)
	has := func(list ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch {
	case strings.Contains(value, "PRIVATE KEY"), hasTokenPrefix(value):
		return true
	case len(words) == 0, isPath(value), has("PUBLIC", "PUBLISHABLE"), strings.HasPrefix(name, "GIT_CONFIG_KEY_"):
		return false
	case has("WEBHOOK") && strings.HasPrefix(value, "https://"):
		return true
	case slices.Contains(pointerWords, words[len(words)-1]):
		return false
	case namedLikeSecret(words):
		// As in TOKEN_LIMIT=4096.
		return !madeOf(value, digits) || namedLikeSecret(words[len(words)-1:])
	case has(doubtfulWords...) && !strings.Contains(value, "://") && len(value) >= minGuessedLength && hasDigit(value):
		return true
	}
	return looksRandom(value) && !has(digestWords...)
}

// wordsOf splits API_KEY, api-key and apiKey alike.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, char := range name {
		if unicode.IsLower(previous) && unicode.IsUpper(char) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(char))
		previous = char
	}
	return strings.FieldsFunc(spaced.String(), func(char rune) bool { return strings.ContainsRune(" _-.", char) })
}

func namedLikeSecret(words []string) bool {
	if last := words[len(words)-1]; last == "PASS" || last == "PAT" || last == "PWD" {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(secretWords, func(end string) bool { return strings.HasSuffix(word, end) })
	})
}

// secretsWithin returns the passwords and keys that stand within a value.
func secretsWithin(value string) (found []string) {
	// Most values are spared the patterns, which take time to compile.
	if len(value) < MinKeyLength || !strings.ContainsAny(value, `@=" `) {
		return nil
	}
	lower := strings.ToLower(value)
	hints := []string{"://", "passw", "pwd", "secret", "token", "key", "sig=", `"auth`, "bearer ", "basic "}
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return nil
	}
	for _, pattern := range carried() {
		for _, match := range pattern.FindAllStringSubmatch(value, -1) {
			if !slices.Contains(switches, strings.ToLower(match[1])) {
				found = append(found, match[1])
			}
		}
	}
	return found
}

const (
	digits       = "0123456789"
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base64Chars  = lowerLetters + upperLetters + digits + "+/="
)

func madeOf(value, chars string) bool { return strings.Trim(value, chars) == "" }

func hasDigit(value string) bool { return strings.ContainsAny(value, digits) }

func hasTokenPrefix(value string) bool {
	return len(value) >= 20 && hasDigit(value) && madeOf(value, base64Chars+"_-.") &&
		slices.ContainsFunc(tokenPrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}

// isPath knows that a key in base64 may start with a slash too.
func isPath(value string) bool {
	if strings.HasPrefix(value, "/") {
		return !madeOf(value, base64Chars) || strings.Count(value, "/") > len(value)/10 || !looksRandom(value[1:])
	}
	return strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../")
}

// looksRandom holds for long hex, and for text that changes between capitals, small letters and digits
// more often than words do.
func looksRandom(value string) bool {
	if len(value) < 20 || !madeOf(value, base64Chars+"_-") {
		return false
	}
	if madeOf(value, digits+"abcdef") {
		return len(value) >= 32
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		before, char := rune(value[i-1]), rune(value[i])
		if unicode.IsLower(before) && unicode.IsUpper(char) || unicode.IsLetter(before) && unicode.IsDigit(char) {
			changes++
		}
	}
	return changes*6 >= len(value) && strings.ContainsAny(value, upperLetters) && hasDigit(value)
}
