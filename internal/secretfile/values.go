package secretfile

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// SettingsInHome are the files below home that hold passwords and tokens as text.
var SettingsInHome = []string{
	".aws/credentials", ".netrc", ".npmrc", ".pgpass", ".pypirc", ".git-credentials", ".gitconfig", ".my.cnf",
	".docker/config.json", ".config/gh/hosts.yml", ".config/git/credentials", ".cargo/credentials.toml",
	".gradle/gradle.properties", ".terraform.d/credentials.tfrc.json", ".kube/config", ".env",
}

var (
	settingsNames      = []string{".npmrc", "local.settings.json", "local.properties", "auth.json"}
	settingsStems      = []string{"secret", "secrets", "credentials", "service-account", "service_account"}
	settingsFormats    = []string{"", ".json", ".yml", ".yaml", ".toml", ".ini", ".properties"}
	settingsExtensions = []string{".tfstate", ".tfvars"}
)

// HoldsSettings reports whether a file of this name is a list of settings of which some may be secret.
// That is so for more names than IsName hides, since programs and the model need the rest of those files.
func HoldsSettings(name string) bool {
	name = strings.TrimSuffix(paths.Fold(name), ".backup")
	extension := filepath.Ext(name)
	switch {
	case isSample(name):
		return false
	case IsFoldedName(name):
		return !slices.Contains(keyExtensions, extension) && !strings.HasPrefix(name, "id_")
	case strings.HasPrefix(name, ".dev.vars"), name == ".secrets":
		return true
	}
	stem, _, _ := strings.Cut(name, ".")
	return slices.Contains(settingsNames, name) || slices.Contains(settingsExtensions, extension) ||
		slices.Contains(settingsStems, stem) && slices.Contains(settingsFormats, extension)
}

// NamedIn reports whether a path, or a word of a command line, names a secret.
func NamedIn(line string) bool {
	separates := func(char rune) bool { return strings.ContainsRune(" \t\n\"'`;|&<>()=:,*", char) }
	return slices.ContainsFunc(strings.FieldsFunc(paths.Fold(line), separates), func(word string) bool {
		passes := func(secret string) bool {
			return strings.Contains("/"+word+"/", "/"+strings.TrimPrefix(paths.Fold(secret), "/")+"/")
		}
		return IsFoldedName(filepath.Base(word)) || slices.ContainsFunc(InHome, passes) ||
			slices.ContainsFunc(InSystem, passes)
	})
}
