package permissions

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// credentialPaths are the files and folders below home in which programs keep keys.
var credentialPaths = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".npmrc", ".vault-token",
	".config/gcloud", ".config/gh", ".config/git/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".terraform.d/credentials.tfrc.json", ".codex/auth.json", ".claude/.credentials.json",
	".local/share/keyrings", "Library/Keychains",
	// People type passwords into these.
	".bash_history", ".zsh_history", ".local/share/fish/fish_history", ".psql_history", ".mysql_history",
}

var (
	secretNames   = []string{".envrc", ".netrc", ".pgpass", ".pypirc", ".git-credentials"}
	keyExtensions = []string{".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore"}
	sshKeyNames   = []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	systemSecrets = []string{"/etc/shadow", "/etc/gshadow", "/etc/ssl/private"}
	// sampleWords mark a .env file that is there to be shared.
	sampleWords = []string{"example", "sample", "template", "dist", "defaults"}
)

// isSecret judges a folded path.
func (g *geography) isSecret(folded string) bool {
	name := folded[strings.LastIndexByte(folded, '/')+1:]
	if isSecretName(name) || name == "environ" && paths.Within("/proc", folded) ||
		paths.WithinAny(systemSecrets, folded) {
		return true
	}
	return slices.ContainsFunc(g.secretDirs, func(dir string) bool {
		// A workspace below such a folder, as a worktree in DataDir is, was chosen to be worked in.
		return paths.Within(dir, folded) && !g.workspace.is(func(workspace string) bool {
			return workspace != dir && paths.Within(dir, workspace) && paths.Within(workspace, folded)
		})
	})
}

func isSecretName(name string) bool {
	extension := filepath.Ext(name)
	if extension == ".env" || strings.HasPrefix(name, ".env") && strings.IndexByte(".-_~", name[4]) >= 0 {
		return !isSample(name) && name != "go.env"
	}
	if strings.HasPrefix(name, "id_") && extension != ".pub" {
		return slices.ContainsFunc(sshKeyNames, func(key string) bool { return strings.HasPrefix(name, key) }) ||
			slices.Contains(keyExtensions, extension)
	}
	return slices.Contains(secretNames, name) || slices.Contains(keyExtensions, extension)
}

func isSample(name string) bool {
	words := strings.FieldsFunc(name, func(char rune) bool { return strings.ContainsRune(".-_", char) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, word) })
}
