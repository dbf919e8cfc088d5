// Package tools defines what a tool is. A tool declares the effects of a call
// and carries it out; whether it may is decided elsewhere.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/internal/fingerprint"
	"agentrc/internal/proc"
	"agentrc/permissions"
)

// Tool is something that the model can call.
type Tool interface {
	Spec() Spec
	// Prepare describes a call. It changes nothing and reads no file's content,
	// since the call has not been judged yet. args fits the schema in Spec.
	Prepare(env *Env, args json.RawMessage) (Action, error)
}

// Spec presents a tool to the model.
type Spec struct {
	Name        string
	Description string
	// Schema is a function, since deriving one takes time and most tools are never shown in full.
	Schema func() json.RawMessage
	Kind   Kind
	// MainOnly keeps a tool that acts on the user's session from subagents.
	MainOnly bool
	// NoScripts keeps a tool from the scripts that the model writes.
	NoScripts bool
	// Covers names the plainer tools whose work this one can do too. A rule that removes one of those removes it.
	Covers []string
	// Check, if set, says why the tool cannot work here. The model is then not offered it.
	Check func(*Env) error
	// Unavailable is set once Check has failed.
	Unavailable bool
	// Example, if set, is the arguments that an error shows, where not all of the schema's go together.
	Example string
	// Aliases are the names that other agents give the tool. Case, _ and - do not count.
	Aliases []string
	// Adapt, if set, rewrites other agents' arguments as this tool's, before the schema is checked.
	// name is the tool's own, or the alias by which it was called.
	Adapt func(name string, args Args) error
	// Source is where the tool was defined; it is empty for a built-in tool.
	Source string
	// Guide is what the tool's server says about using its tools, the same for each of them.
	Guide string
	// Deferred keeps it out of the full list; the model finds it by tool_search.
	Deferred bool
	// OptIn keeps a built-in tool out of the standard set: it exists only if a rule names it.
	OptIn bool
	// ReadOnly marks a configured tool that its author says changes nothing.
	ReadOnly bool

	// offered, if set, gives a simpler form of Schema for the model.
	offered func() json.RawMessage
}

// Kind is the sort of work that a tool does. It picks a subagent's tools and an editor's icon, and grants nothing.
type Kind string

// The kinds, by the names that editors know. The zero value is any other.
const (
	KindRead    Kind = "read"
	KindSearch  Kind = "search"
	KindEdit    Kind = "edit"
	KindDelete  Kind = "delete"
	KindExecute Kind = "execute"
	KindFetch   Kind = "fetch"
	KindThink   Kind = "think"
	KindMode    Kind = "switch_mode"
)

// Action is one prepared call.
type Action struct {
	Effects permissions.Effects
	// Subject is what the call acts on, as a person would name it.
	Subject string
	// Exclusive keeps other calls from running beside one that has no effects of its
	// own, but makes calls that may.
	Exclusive bool
	// Preview, if set, gives the change as a unified diff. If the call then
	// runs, it makes the previewed change or fails.
	Preview func() (string, error)
	// Edits, if set, gives that change file by file, or nothing if it cannot be made.
	Edits func() []Edit
	// Run does the work and returns soon after ctx ends. Its error becomes a
	// failed result, so it should tell the model what to do next.
	Run func(ctx context.Context, execCtx ExecContext) (Result, error)
}

// Edit is what a change does to one file, in the terms of edit_file: the lines that go, and those that come.
type Edit struct {
	Path string `json:"path"`
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
	// Creates and Deletes say that the file itself comes or goes.
	Creates, Deletes bool `json:"-"`
}

// ExecContext is what the gate hands to a call that it lets through.
type ExecContext struct {
	CallID string
	// Hidden reports whether a file or folder that was found by walking, and so
	// never judged, must be left out. It is safe for concurrent use.
	Hidden func(path string) bool
	// Live takes output to show to the user while the call runs.
	Live        io.Writer
	Confinement permissions.Confinement
	// Sandbox runs a job of a confined call. It is nil for an unconfined one.
	Sandbox func(context.Context, proc.Job) (proc.Exit, error)
	// Supervise, if set, runs a command's job by means of launch, and may let it go on after the call.
	Supervise func(ctx context.Context, job proc.Job, launch Launch) (proc.Exit, error)
	// Journal is nil where nothing is checkpointed.
	Journal Journal
	// UndoTo, if set, has undo give a file this content, and not what the disk held when the call began.
	UndoTo func(path string, content []byte) error
}

// Launch runs a job.
type Launch = func(context.Context, proc.Job) (proc.Exit, error)

// Result is the outcome of a call.
type Result struct {
	Text   string  `json:"text"`
	Failed bool    `json:"failed,omitempty"`
	Images []Image `json:"images,omitempty"`
	// Diff shows the user what changed. The model does not get it.
	Diff string `json:"diff,omitempty"`
	// Show is more for the user to see, such as a list.
	Show string `json:"show,omitempty"`
	// Todos is the model's whole list of steps, if the call set it.
	Todos []Todo `json:"todos,omitempty"`
	// Pins holds text that must outlast a compaction, by topic. An empty text unpins.
	Pins map[string]string `json:"pins,omitempty"`
	// Stamps records the state in which the model has now seen files, by resolved path, and Views how much of each.
	Stamps map[string]fingerprint.Stamp `json:"stamps,omitempty"`
	Views  []View                       `json:"views,omitempty"`
	// Uncapped lets Text pass the limit on output.
	Uncapped bool `json:"-"`
	// Outlasts says that the call's command runs on, or will run later.
	Outlasts bool `json:"-"`
	// Next, if set, is how the call goes on, now that it knows more of its effects. The
	// gate judges it like a new call, and its result is the call's. If it may write, the
	// action that leads to it must be Alone.
	Next *Action `json:"-"`
	// NextArgs, if set, is the arguments of the call that Next amounts to, which hooks are shown.
	NextArgs json.RawMessage `json:"-"`
}

// Todo is one step of the model's list.
type Todo struct {
	Content string `json:"content"`
	Status  string `json:"status,omitempty" jsonschema:"pending, in_progress or completed"`
}

// Image is a picture for the model.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Text makes a successful result.
func Text(text string) Result { return Result{Text: text} }

// Failure makes a failed result.
func Failure(text string) Result { return Result{Text: text, Failed: true} }

// New makes a built-in tool whose schema is derived from the struct T: a
// field is optional if its json tag has omitempty, and a jsonschema tag describes it.
func New[T any](spec Spec, prepare func(*Env, T) (Action, error)) Tool {
	spec.Schema = derived[T](spec.Name, func(*jsonschema.Schema) {})
	spec.offered = derived[T](spec.Name, simplify)
	return typed[T]{spec, prepare}
}

func derived[T any](name string, shape func(*jsonschema.Schema)) func() json.RawMessage {
	return sync.OnceValue(func() json.RawMessage {
		schema, err := jsonschema.For[T](nil)
		var encoded []byte
		if err == nil {
			shape(schema)
			encoded, err = json.Marshal(schema)
		}
		if err != nil {
			panic(fmt.Sprintf("tool %s: %v", name, err))
		}
		return encoded
	})
}

type typed[T any] struct {
	spec    Spec
	prepare func(*Env, T) (Action, error)
}

func (t typed[T]) Spec() Spec { return t.spec }

func (t typed[T]) Prepare(env *Env, raw json.RawMessage) (Action, error) {
	var args T
	if err := json.Unmarshal(raw, &args); err != nil {
		return Action{}, fmt.Errorf("invalid arguments: %w", err)
	}
	return t.prepare(env, args)
}
