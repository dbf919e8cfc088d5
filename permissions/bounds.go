package permissions

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// Bounds is what a sandbox must enforce for a policy. All paths are absolute.
type Bounds struct {
	// Writable holds the workspace, the allowed folders and those of
	// sandbox { write }, with links resolved.
	Writable []string
	// Secret holds the files and folders in which keys are kept, and Denied the deny_dir folders.
	Secret, Denied []string
	// Config holds the user's own configuration, and ConfigNames its names in any folder of a project.
	Config, ConfigNames []string
	// Protect holds the patterns of the protect rules.
	Protect []string
	Network bool

	protected []protection
}

// Bounds says what a sandbox must enforce.
func (p *Policy) Bounds() *Bounds {
	g := p.geography()
	b := &Bounds{
		Secret: slices.Clone(systemSecrets), ConfigNames: slices.Clone(configNames),
		Network: p.sandboxNetwork, protected: g.protected,
	}
	for _, root := range g.roots {
		if !g.holdsHome(root.real) {
			b.Writable = append(b.Writable, root.real)
		}
	}
	for _, rule := range p.sandboxWrite {
		b.Writable = append(b.Writable, paths.Resolve(rule.Pattern))
	}
	for _, path := range credentialPaths {
		b.Secret = append(b.Secret, filepath.Join(p.dirs.Home, path))
	}
	for _, name := range configNames {
		b.Config = append(b.Config, filepath.Join(p.dirs.Home, name))
	}
	if p.dirs.DataDir != "" {
		b.Secret = append(b.Secret, p.dirs.DataDir)
	}
	if p.dirs.ConfigDir != "" {
		b.Config = append(b.Config, p.dirs.ConfigDir)
	}
	for _, zone := range g.denied {
		b.Denied = append(b.Denied, zone.typed)
	}
	for _, protection := range g.protected {
		b.Protect = append(b.Protect, protection.Pattern)
	}
	return b
}

// Protects reports whether a protect rule covers a path with no links in it. It does not touch the disk.
func (b *Bounds) Protects(path string) bool {
	if len(b.protected) == 0 {
		return false
	}
	s := spot{typed: path, real: path, folded: []string{fold(path)}}
	for i := range b.protected {
		if b.protected[i].covers(s) {
			return true
		}
	}
	return false
}

// ConfigAt returns the path of the configuration that a file or folder of this name
// is or may hold, relative to the same folder. It is empty if there is none.
func ConfigAt(name string) string {
	for _, config := range configNames {
		if first, _, _ := strings.Cut(config, "/"); strings.EqualFold(first, name) {
			return name + config[len(first):]
		}
	}
	return ""
}

// IsSecretName reports whether a file of this name may hold secrets, wherever it lies.
func IsSecretName(name string) bool { return isSecretName(fold(name)) }

// SecretGlobs describes IsSecretName to a sandbox that takes patterns. The last
// one that a name matches, in lower case, decides.
func SecretGlobs() []NameGlob {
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
