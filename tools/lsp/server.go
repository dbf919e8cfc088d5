// Package lsp gives the model what language servers know, through the lsp_* tools.
package lsp

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/internal/fingerprint"
)

const defaultTimeout = time.Minute

// Server says how to run a language server, and for which files.
type Server struct {
	Name, Command string
	Args          []string
	Env           map[string]string
	// Extensions have no leading dot.
	Extensions []string
	// Language is the protocol's name for the files' language, where their extension does not tell.
	Language string
	// Settings and Options are JSON objects: the workspace's configuration, and the initializationOptions.
	Settings, Options json.RawMessage
	// Timeout bounds one call, the server's start included.
	Timeout  time.Duration
	Disabled bool
	// Source is empty for a built-in server.
	Source string

	// install is the command that gets the program.
	install string
	// waitsForIndex: it holds a request until it can answer in full, where others answer from half an index.
	waitsForIndex bool
	// pullsAll: it pushes no diagnostic that a pull does not give.
	pullsAll bool
}

// Builtin returns the servers that need no declaration.
func Builtin() []Server {
	return []Server{
		{
			Name: "gopls", Command: "gopls", Extensions: []string{"go"},
			Options: json.RawMessage(`{"pullDiagnostics":true,"linksInHover":false}`),
			install: "go install golang.org/x/tools/gopls@latest", waitsForIndex: true, pullsAll: true,
		},
		{
			Name: "typescript", Command: "typescript-language-server", Args: []string{"--stdio"},
			Extensions: []string{"ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs"},
			// Its syntax server answers from one file while the project loads, so a rename would miss the rest.
			Options: json.RawMessage(`{"disableAutomaticTypingAcquisition":true,` +
				`"tsserver":{"useSyntaxServer":"never","useClientFileWatcher":true}}`),
			install: "npm install -g typescript-language-server typescript@6", waitsForIndex: true,
		},
		{
			Name: "pyright", Command: "pyright-langserver", Args: []string{"--stdio"}, Extensions: []string{"py", "pyi"},
			install: "npm install -g pyright", pullsAll: true,
		},
		{
			Name: "rust-analyzer", Command: "rust-analyzer", Extensions: []string{"rs"},
			// A check is asked for when its result is wanted, and what a call needs is analysed then.
			Options: json.RawMessage(`{"checkOnSave":false,"cachePriming":{"enable":false}}`),
			install: "rustup component add rust-analyzer rust-src",
		},
		{
			Name: "clangd", Command: "clangd", Extensions: []string{"c", "h", "cc", "cpp", "cxx", "hpp", "hh"},
			install: "apt install clangd",
		},
	}
}

// Over fills what s leaves out from base, an earlier definition of the same server.
func (s Server) Over(base Server) Server {
	if s.Command == "" {
		s.Command, s.install = base.Command, base.install
	}
	// Arguments for one program mean nothing to another, but do to the same one in another folder.
	same := filepath.Base(s.Command) == filepath.Base(base.Command)
	s.waitsForIndex, s.pullsAll = same && base.waitsForIndex, same && base.pullsAll
	if same && s.Args == nil {
		s.Args = base.Args
	}
	if s.Extensions == nil {
		s.Extensions = base.Extensions
	}
	if s.Env == nil {
		s.Env = base.Env
	}
	s.Language, s.Timeout = cmp.Or(s.Language, base.Language), cmp.Or(s.Timeout, base.Timeout)
	s.Settings, s.Options = merged(base.Settings, s.Settings), merged(base.Options, s.Options)
	return s
}

// merged lays one JSON value over another, key by key where both are objects.
func merged(base, over json.RawMessage) json.RawMessage {
	var below, above map[string]json.RawMessage
	if over == nil {
		return base
	}
	if json.Unmarshal(base, &below) != nil || json.Unmarshal(over, &above) != nil || below == nil {
		return over
	}
	for key, value := range above {
		below[key] = merged(below[key], value)
	}
	both, _ := json.Marshal(below) // it has just been parsed
	return both
}

// settingsIn points a Python server to the project's virtual environment, which it would not look for.
func (s Server) settingsIn(root string) json.RawMessage {
	for _, name := range []string{".venv", "venv"} {
		if python := filepath.Join(root, name, "bin", "python"); s.serves(".py") && fingerprint.At(python).Exists() {
			found, _ := json.Marshal(map[string]map[string]string{"python": {"pythonPath": python}}) // strings cannot fail
			return merged(found, s.Settings)
		}
	}
	return s.Settings
}

// Effective lists the servers in use. Of those that take an extension, the first serves it.
func Effective(declared []Server) []Server {
	all := slices.Clone(declared)
	slices.Reverse(all)
	for _, builtin := range Builtin() {
		if !slices.ContainsFunc(declared, func(s Server) bool { return s.Name == builtin.Name }) {
			all = append(all, builtin)
		}
	}
	return slices.DeleteFunc(all, func(s Server) bool { return s.Disabled })
}

func (s Server) timeout() time.Duration { return cmp.Or(s.Timeout, defaultTimeout) }

func (s Server) argv() []string { return append([]string{s.Command}, s.Args...) }

// Program is the command line, as the user is asked about it.
func (s Server) Program() string { return strings.Join(s.argv(), " ") }

func extension(path string) string { return strings.TrimPrefix(filepath.Ext(path), ".") }

func (s Server) serves(path string) bool { return slices.Contains(s.Extensions, extension(path)) }

func (s Server) languageOf(path string) string {
	if s.Language != "" {
		return s.Language
	}
	for language, extensions := range map[string]string{
		"typescript": "ts mts cts", "typescriptreact": "tsx", "javascript": "js mjs cjs", "javascriptreact": "jsx",
		"python": "py pyi", "rust": "rs", "c": "h", "cpp": "cc cxx hpp hh", "csharp": "cs", "ruby": "rb",
		"kotlin": "kt", "haskell": "hs", "elixir": "ex exs", "shellscript": "sh bash", "markdown": "md", "yaml": "yml",
	} {
		if slices.Contains(strings.Fields(extensions), extension(path)) {
			return language
		}
	}
	return extension(path)
}
