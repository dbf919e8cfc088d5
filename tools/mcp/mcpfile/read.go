// Package mcpfile reads and edits the JSON files in which MCP clients declare servers.
package mcpfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"agentrc/internal/jsonc"
	"agentrc/internal/text"
	"agentrc/tools/mcp"
	"agentrc/tools/mcp/oauth"
)

// maxValues is room for hundreds of servers.
const maxValues = 10_000

// File is such a file, with its comments and layout.
type File struct {
	name     string
	original []byte
	doc      *jsonc.Document
	// key is the member that holds the servers.
	key string
}

// Parse reads a file's content. name is how messages call it.
func Parse(name string, original []byte) (*File, error) {
	doc, err := jsonc.Parse(name, []byte(text.Decode(original)), maxValues)
	if err != nil {
		return nil, err
	}
	f := &File{name: name, original: original, doc: doc, key: "mcpServers"}
	if f.servers() == nil && doc.Root.Find("/servers") != nil {
		f.key = "servers" // as VS Code has it
	}
	if _, isObject := doc.Root.Value.(*hujson.Object); !isObject || f.servers() == nil && doc.Root.Find("/"+f.key) != nil {
		return nil, fmt.Errorf(`%s must have the form { "mcpServers": { "NAME": { ... } } }`, name)
	}
	return f, nil
}

func (f *File) servers() *hujson.Object {
	if value := f.doc.Root.Find("/" + f.key); value != nil {
		object, _ := value.Value.(*hujson.Object)
		return object
	}
	return nil
}

// Misplaced reports whether the file holds something, but no list of servers.
func (f *File) Misplaced() bool {
	return f.servers() == nil && len(f.doc.Root.Value.(*hujson.Object).Members) > 0
}

// Servers returns the declarations. One that makes no sense has a Flaw, and costs the others nothing.
func (f *File) Servers() []mcp.Server {
	var servers []mcp.Server
	if declared := f.servers(); declared != nil {
		for _, member := range declared.Members {
			server, err := decode(member.Value)
			if err != nil {
				server.Flaw = err.Error()
			}
			server.Name, server.Source = jsonc.Key(member), f.doc.At(member.Name)
			servers = mcp.Merge(servers, server)
		}
	}
	return servers
}

// Declaration is one server as it is written.
type Declaration struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []Scalar          `json:"args,omitempty"`
	Env     map[string]Scalar `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]Scalar `json:"headers,omitempty"`
	OAuth   OAuth             `json:"oauth,omitzero"`
}

// OAuth names a client that was registered by hand.
type OAuth struct {
	ClientID     string   `json:"clientId,omitempty"`
	ClientSecret string   `json:"clientSecret,omitempty"`
	CallbackPort int      `json:"callbackPort,omitempty"`
	Scopes       WordList `json:"scopes,omitempty"`

	GrantType        string                 `json:"grantType,omitempty"`
	Issuer           string                 `json:"issuer,omitempty"`
	PrivateKeyFile   string                 `json:"privateKeyFile,omitempty"`
	KeyID            string                 `json:"keyId,omitempty"`
	IdentityProvider oauth.IdentityProvider `json:"identityProvider,omitzero"`
}

// Scalar is a string, for which people also write a number or a boolean.
type Scalar string

// UnmarshalJSON takes any of those.
func (s *Scalar) UnmarshalJSON(raw []byte) error {
	if strings.ContainsRune(`"[{n`, rune(raw[0])) {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = Scalar(raw)
	return nil
}

// WordList is a list, for which people also write one string with spaces.
type WordList []string

// UnmarshalJSON takes either.
func (w *WordList) UnmarshalJSON(raw []byte) error {
	var words string
	if json.Unmarshal(raw, &words) == nil {
		*w = strings.Fields(words)
		return nil
	}
	return json.Unmarshal(raw, (*[]string)(w))
}

// decode passes over the keys that it does not know, since each client has some of its own.
func decode(value hujson.Value) (mcp.Server, error) {
	var d struct {
		Declaration
		Cwd, EnvFile, HTTPURL, ServerURL string
		DisabledTools, ExcludeTools      []string
		Disabled                         bool
		Enabled                          *bool
		Timeout                          float64 `json:"timeout"`
		CallTimeout                      float64 `json:"call_timeout"`
	}
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(jsonc.Plain(value), &d)); is {
		field := cmp.Or(strings.TrimPrefix(wrong.Field, "Declaration."), "a server")
		return mcp.Server{}, fmt.Errorf("%s cannot be a JSON %s", field, wrong.Value)
	}
	d.URL = cmp.Or(d.URL, d.HTTPURL, d.ServerURL)
	d.SplitCommand()
	server, err := d.Server()
	server.EnvFile, server.DisabledTools = d.EnvFile, slices.Concat(d.DisabledTools, d.ExcludeTools)
	server.Dir, server.Disabled = d.Cwd, d.Disabled || d.Enabled != nil && !*d.Enabled
	// Other clients give the time for a call under this key, in milliseconds.
	if d.Timeout >= 1000 {
		d.Timeout, d.CallTimeout = 0, cmp.Or(d.CallTimeout, d.Timeout/1000)
	}
	server.Timeout, server.CallTimeout = seconds(d.Timeout), seconds(d.CallTimeout)
	return server, err
}

func seconds(n float64) time.Duration {
	return time.Duration(min(max(n, 0), 1e9) * float64(time.Second))
}

// SplitCommand takes apart a whole command line, as Cursor allows one, unless it may be a path with a space.
func (d *Declaration) SplitCommand() {
	if words := text.Words(d.Command); len(words) > 1 && !strings.ContainsAny(words[0], "/$") {
		var args []Scalar
		for _, word := range words[1:] {
			args = append(args, Scalar(word))
		}
		d.Command, d.Args = words[0], append(args, d.Args...)
	}
}

// Server checks the declaration, and returns what it stands for.
func (d Declaration) Server() (mcp.Server, error) {
	server := mcp.Server{
		Command: d.Command, Env: stringsOf(d.Env), URL: d.URL, Headers: stringsOf(d.Headers),
		OAuth: oauth.Settings{
			ClientID:     d.OAuth.ClientID,
			ClientSecret: d.OAuth.ClientSecret,
			CallbackPort: d.OAuth.CallbackPort,
			Scopes:       d.OAuth.Scopes,

			Grant:            d.OAuth.GrantType,
			Issuer:           d.OAuth.Issuer,
			PrivateKeyFile:   d.OAuth.PrivateKeyFile,
			KeyID:            d.OAuth.KeyID,
			IdentityProvider: d.OAuth.IdentityProvider,
		},
	}
	for _, arg := range d.Args {
		server.Args = append(server.Args, string(arg))
	}
	kind := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(d.Type))
	switch kind {
	case "":
		if (d.Command == "") == (d.URL == "") {
			return server, errors.New("it needs either a command or a url")
		}
	case "stdio", "local":
		server.URL = ""
		if d.Command == "" {
			return server, errors.New("command is missing")
		}
	case "http", "streamablehttp", "sse", "remote":
		server.Command, server.SSE = "", kind == "sse"
		if d.URL == "" {
			return server, errors.New("url is missing")
		}
	default:
		return server, fmt.Errorf("its type is %q, not stdio, http or sse", d.Type)
	}
	return server, nil
}

func stringsOf(scalars map[string]Scalar) map[string]string {
	values := map[string]string{}
	for name, value := range scalars {
		values[name] = string(value)
	}
	return values
}
