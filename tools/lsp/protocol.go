package lsp

import (
	"encoding/json"
	"net/url"
	"path/filepath"

	"agentrc/internal/paths"
)

// clientCapabilities leaves positions in UTF-16, which every server must speak.
const clientCapabilities = `{
	"window": {"workDoneProgress": true}, "experimental": {"serverStatusNotification": true},
	"workspace": {
		"applyEdit": true, "configuration": true, "workspaceFolders": true, "symbol": {},
		"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename", "delete"]},
		"didChangeWatchedFiles": {"dynamicRegistration": true, "relativePatternSupport": true}
	},
	"textDocument": {
		"synchronization": {"didSave": true},
		"publishDiagnostics": {"versionSupport": true, "dataSupport": true},
		"diagnostic": {"dynamicRegistration": true},
		"definition": {"linkSupport": true}, "references": {}, "rename": {},
		"hover": {"contentFormat": ["markdown", "plaintext"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"codeAction": {
			"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["", "quickfix", "refactor", "source"]}},
			"dataSupport": true, "resolveSupport": {"properties": ["edit"]}
		}
	}
}`

type initializeParams struct {
	// ProcessID stays null: a server that cannot see that process from its sandbox would exit.
	ProcessID        *int              `json:"processId"`
	RootURI          uri               `json:"rootUri"`
	WorkspaceFolders []workspaceFolder `json:"workspaceFolders"`
	Capabilities     json.RawMessage   `json:"capabilities"`
	Options          json.RawMessage   `json:"initializationOptions,omitempty"`
}

type workspaceFolder struct {
	URI  uri    `json:"uri"`
	Name string `json:"name"`
}

type capabilities struct {
	Sync        json.RawMessage `json:"textDocumentSync"`
	Diagnostics json.RawMessage `json:"diagnosticProvider"`
	Commands    struct {
		Names []string `json:"commands"`
	} `json:"executeCommandProvider"`
}

// offered reads a capability, which is true or an object of options.
func offered(capability json.RawMessage) bool {
	return len(capability) > 0 && (capability[0] == '{' || capability[0] == 't')
}

type uri string

func uriOf(path string) uri { return uri((&url.URL{Scheme: "file", Path: path}).String()) }

// named is empty for what is not a file on this machine.
func (u uri) named() string {
	parsed, err := url.Parse(string(u))
	if err != nil || parsed.Scheme != "file" || !filepath.IsAbs(parsed.Path) {
		return ""
	}
	if parsed.Host != "" && parsed.Host != "localhost" {
		return ""
	}
	return filepath.Clean(parsed.Path)
}

// path is named with its links resolved.
func (u uri) path() string {
	if named := u.named(); named != "" {
		return paths.Resolve(named)
	}
	return ""
}

// position counts lines and UTF-16 units from 0.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   uri  `json:"uri"`
	Range span `json:"range"`
}

// UnmarshalJSON also takes a LocationLink.
func (l *location) UnmarshalJSON(raw []byte) error {
	var either struct {
		URI, TargetURI              uri
		Range, TargetSelectionRange span
	}
	err := json.Unmarshal(raw, &either)
	*l = (location{either.URI, either.Range})
	if either.TargetURI != "" {
		*l = location{either.TargetURI, either.TargetSelectionRange}
	}
	return err
}

// list is an array that a server may also give as its only item.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' && raw[0] != 'n' {
		raw = []byte("[" + string(raw) + "]")
	}
	return json.Unmarshal(raw, (*[]T)(l))
}

type textDocument struct {
	URI      uri     `json:"uri"`
	Language string  `json:"languageId,omitempty"`
	Version  int     `json:"version,omitempty"`
	Text     *string `json:"text,omitempty"`
}

// documentParams serves every message about one document.
type documentParams struct {
	Document textDocument    `json:"textDocument"`
	Position *position       `json:"position,omitempty"`
	Range    *span           `json:"range,omitempty"`
	NewName  string          `json:"newName,omitempty"`
	Context  *requestContext `json:"context,omitempty"`
	Changes  []wholeText     `json:"contentChanges,omitempty"`
	Text     *string         `json:"text,omitempty"`
}

type requestContext struct {
	IncludeDeclaration bool         `json:"includeDeclaration,omitempty"`
	Diagnostics        []diagnostic `json:"diagnostics,omitzero"`
}

type wholeText struct {
	Text string `json:"text"`
}

// The severities. A diagnostic with none is taken for an error.
const (
	severityError = iota + 1
	severityWarning
	severityInformation
	severityHint
)

type diagnostic struct {
	Range    span   `json:"range"`
	Severity int    `json:"severity,omitempty"`
	Message  string `json:"message"`
	// A server finds its fixes by these.
	Source string          `json:"source,omitempty"`
	Code   json.RawMessage `json:"code,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}

type workspaceEdit struct {
	Changes         map[uri][]textEdit `json:"changes"`
	DocumentChanges []documentChange   `json:"documentChanges"`
}

// documentChange has edits, or else is of the Kind create, rename or delete.
type documentChange struct {
	Document textDocument `json:"textDocument"`
	Edits    []textEdit   `json:"edits"`

	Kind    string `json:"kind"`
	URI     uri    `json:"uri"`
	OldURI  uri    `json:"oldUri"`
	NewURI  uri    `json:"newUri"`
	Options struct {
		Overwrite         bool `json:"overwrite"`
		IgnoreIfExists    bool `json:"ignoreIfExists"`
		IgnoreIfNotExists bool `json:"ignoreIfNotExists"`
	} `json:"options"`
}

type command struct {
	Command   string            `json:"command"`
	Arguments []json.RawMessage `json:"arguments,omitempty"`
}

// The types of a fileEvent.
const (
	fileCreated = iota + 1
	fileChanged
	fileDeleted
)

type fileEvent struct {
	URI  uri `json:"uri"`
	Type int `json:"type"`
}
