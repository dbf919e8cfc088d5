// Package secretfile knows the names and places of the files that hold secrets.
package secretfile

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// InHome are the files and folders below home in which programs keep keys.
var InHome = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".npmrc", ".vault-token",
	".config/gcloud", ".config/gh", ".config/git/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".terraform.d/credentials.tfrc.json", ".codex/auth.json", ".claude/.credentials.json",
	".local/share/keyrings", "Library/Keychains",
	// People type passwords into these.
	".bash_history", ".zsh_history", ".local/share/fish/fish_history", ".psql_history", ".mysql_history",
}

// InSystem are the system's own.
var InSystem = []string{"/etc/shadow", "/etc/gshadow", "/etc/ssl/private"}

var (
	secretNames   = []string{".envrc", ".netrc", ".pgpass", ".pypirc", ".git-credentials"}
	keyExtensions = []string{".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore"}
	sshKeyNames   = []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	// sampleWords mark a .env file that is there to be shared.
	sampleWords = []string{"example", "sample", "template", "dist", "defaults"}
)

// IsName reports whether a file of this name may hold secrets, wherever it lies.
func IsName(name string) bool { return IsFoldedName(paths.Fold(name)) }

// IsFoldedName is IsName for a name that paths.Fold has returned.
func IsFoldedName(name string) bool {
	extension := filepath.Ext(name)
	if isFoldedDotenv(name) {
		return !isSample(name) && name != "go.env"
	}
	if strings.HasPrefix(name, "id_") && extension != ".pub" {
		return slices.ContainsFunc(sshKeyNames, func(key string) bool { return strings.HasPrefix(name, key) }) ||
			slices.Contains(keyExtensions, extension)
	}
	return slices.Contains(secretNames, name) || slices.Contains(keyExtensions, extension)
}

// IsDotenv reports whether a file of this name is one of settings in the manner of .env.
func IsDotenv(name string) bool {
	name = paths.Fold(name)
	return isFoldedDotenv(name) && !slices.Contains(keyExtensions, filepath.Ext(name))
}

func isFoldedDotenv(name string) bool {
	return filepath.Ext(name) == ".env" || strings.HasPrefix(name, ".env") && strings.IndexByte(".-_~", name[4]) >= 0
}

func isSample(name string) bool {
	words := strings.FieldsFunc(name, func(char rune) bool { return strings.ContainsRune(".-_", char) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, word) })
}

// Globs describes IsName to a sandbox that takes patterns. The last
// one that a name matches, in lower case, decides.
func Globs() []NameGlob {
	anyOf := func(words []string) string { return "{" + strings.Join(words, ",") + "}" }
	return []NameGlob{
		{"{*.env,.env[._~-]*}", true},
		{"{go.env,{,*[._-]}" + anyOf(sampleWords) + "{,[._-]*}}", false},
		{anyOf(sshKeyNames) + "*", true},
		{"id_*.pub", false},
		{"{" + anyOf(secretNames) + ",*" + anyOf(keyExtensions) + "}", true},
	}
}

// NameGlob says whether the names that match it are secrets'.
type NameGlob struct {
	Glob   string
	Secret bool
}
