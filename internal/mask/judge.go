package mask

import (
	"path"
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
		"BRANCH", "ID", "HOSTNAME", "ETAG", "SOURCEVERSION", "REPOSITORY", "MODEL",
	}
	// aboutWords end the name of a setting that is about a secret, unless its value is random.
	aboutWords = []string{
		"AUDIENCE", "BACKEND", "DESKTOP", "EXPIRATION", "EXPIRY", "ISSUER", "MODEL", "PROVIDER", "SERVICE", "TTL", "VAULT",
	}
	// lookupWords stand before KEY where that is what a thing is looked up by.
	lookupWords = []string{
		"CACHE", "FOREIGN", "HASH", "PARTITION", "PROJECT", "RANGE", "ROUTE", "ROUTING", "SORT", "STATE", "STEP",
	}
	// databaseWords tell a logon from what looks the same, such as actions/checkout@v4.
	databaseWords = []string{
		"CONN", "CONNECT", "CONNECTION", "CONNSTR", "DATABASE", "DB", "DBI", "DSN", "LOGIN", "LOGON", "ORA", "ORACLE",
		"SQL", "SQLPLUS", "TNS", "USERID",
	}
	// plainNames are never secret, whatever a folder is called or a colour is for.
	plainNames     = []string{"HOME", "PATH", "OLDPWD", "TMPDIR", "LS_COLORS"}
	fileExtensions = []string{".json", ".pem", ".key", ".crt", ".p12", ".jks", ".yml", ".yaml", ".txt", ".csv"}
	switches       = []string{"true", "false", "yes", "no", "on", "off", "none", "null", "0", "1"}
)

var (
	// carried finds the secret within a longer value, such as a URL or a connection string. It is the last group.
	carried = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`://[^\s/:@]*:([^\s/]+)@`),
			regexp.MustCompile(`://([\w-]{20,})@`),
			regexp.MustCompile(`\w:([^\s/]\S*)@(?:tcp|unix)\(`), // Go's MySQL driver
			regexp.MustCompile(`:oracle:\w+:\w+/(\S+)@`),
			regexp.MustCompile(`(?i)(?:password|passwd|pwd|secret|token|[a-z_?&]key|\bsig|"auth)` +
				`(?:=|" ?: ?")([^\s"&;,/][^\s"&;,]{3,})`),
			regexp.MustCompile(`(?i)\b(?:bearer|basic) ([\w.+/=~-]{12,})`),
		}
	})
	// logon is Oracle's scott/tiger@db. Its groups are the password, and the start of an address that is unmistakable.
	logon = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s=])[A-Za-z][\w$#]*/([^\s/@]+)@(?:(//|\(|[\w.-]+:\d+[/:])|[\w"'])`)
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
	return !isPlainVariable(name, value) && (isWholeSecret(name, value) || len(secretsWithin(value)) > 0)
}

// logonPassword returns the password of a value such as scott/tiger@db, or "".
func logonPassword(name, value string) string {
	if !strings.Contains(value, "@") || !strings.Contains(value, "/") || strings.Contains(value, "@sha256:") {
		return ""
	}
	match := logon().FindStringSubmatch(value)
	isDatabase := func(word string) bool { return slices.Contains(databaseWords, word) }
	if match == nil || match[2] == "" && !slices.ContainsFunc(wordsOf(name), isDatabase) {
		return ""
	}
	return match[1]
}

// isPlainVariable knows what the shell sets, and what npm copies from package.json.
func isPlainVariable(name, value string) bool {
	return slices.Contains(plainNames, name) || name == "PWD" && strings.HasPrefix(value, "/") ||
		strings.HasPrefix(name, "npm_package_") && !strings.HasPrefix(name, "npm_package_config_")
}

// Marked returns what stands in for a value that may be secret. In a list of options only the secret ones
// get a mark, since a program such as java does not start with a mark in place of them all.
func Marked(name, value string) string {
	if !strings.HasPrefix(value, "-") || strings.ContainsAny(value, `"'\`) || isWholeSecret(name, value) {
		return Mark(name)
	}
	options := strings.Fields(value)
	for i, option := range options {
		if key, _, isSet := strings.Cut(option, "="); isSet && len(secretsWithin(option)) > 0 {
			options[i] = key + "=" + Mark(name)
		}
	}
	marked := strings.Join(options, " ")
	remains := func(secret string) bool { return strings.Contains(marked, secret) }
	if secrets := secretsWithin(value); len(secrets) == 0 || slices.ContainsFunc(secrets, remains) {
		return Mark(name)
	}
	return marked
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
	case strings.Contains(value, "PRIVATE KEY"), hasTokenPrefix(value), logonPassword(name, value) != "":
		return true
	case len(words) == 0, isPath(value), has("PUBLIC", "PUBLISHABLE"), strings.HasPrefix(name, "GIT_CONFIG_KEY_"):
		return false
	case has("WEBHOOK") && strings.HasPrefix(value, "https://"):
		return true
	case slices.Contains(pointerWords, words[len(words)-1]), strings.HasPrefix(value, "arn:"):
		return false
	case slices.Contains(aboutWords, words[len(words)-1]), isLookupKey(words):
		return looksRandom(value) && !has("MODEL")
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
	if last := words[len(words)-1]; last == "PASS" || last == "PAT" || last == "PW" || last == "PWD" {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(secretWords, func(end string) bool { return strings.HasSuffix(word, end) })
	})
}

func isLookupKey(words []string) bool {
	return len(words) > 1 && words[len(words)-1] == "KEY" && slices.Contains(lookupWords, words[len(words)-2])
}

// secretsWithin returns the passwords and keys that stand within a value.
func secretsWithin(value string) (found []string) {
	// Most values are spared the patterns, which take time to compile.
	if len(value) < MinKeyLength || !strings.ContainsAny(value, `@=" `) {
		return nil
	}
	lower := strings.ToLower(value)
	hints := []string{
		"://", "passw", "pwd", "secret", "token", "key", "sig=", `"auth`, "bearer ", "basic ", "@tcp(", "@unix(", ":oracle:",
	}
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return nil
	}
	for _, pattern := range carried() {
		for _, at := range pattern.FindAllStringSubmatchIndex(value, -1) {
			if part := value[at[2]:at[3]]; !isPlainPart(value[:at[2]], part) {
				found = append(found, part)
			}
		}
	}
	return found
}

// isPlainPart reports whether text that stands where a secret could, after before, is none.
func isPlainPart(before, part string) bool {
	switch {
	// Java's list of trusted certificates has the same password everywhere.
	case slices.Contains(switches, strings.ToLower(part)), part == "changeit":
		return true
	case strings.HasSuffix(before, " "):
		return strings.HasPrefix(strings.ToLower(part), "auth") && madeOf(part, lowerLetters+upperLetters+".")
	}
	name := strings.TrimRight(before, `=": `)
	name = name[strings.LastIndexAny(name, `=?&;" `)+1:]
	return isLookupKey(wordsOf(name)) && !looksRandom(part)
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
	if slices.Contains(fileExtensions, path.Ext(value)) && madeOf(value, lowerLetters+upperLetters+digits+"/._-") {
		return true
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
