// Package repl is the interactive front end.
package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
)

// Terminal implements frontend.UI. Until Run opens the prompt it prints plainly,
// and takes over the terminal only for the length of a question.
type Terminal struct {
	in, out *os.File
	getenv  func(string) string
	color   bool
	redraws bool
	// host is nil for a subcommand that only asks and prints.
	host *host.Host

	// running is the job, for the goroutines that print and ask.
	running atomic.Pointer[job]
	// prompt is nil until Run opens it, and earlyDraft holds what Lua has written for it until then.
	prompt     atomic.Pointer[editor.Editor]
	earlyDraft atomic.Pointer[string]
	renderers  renderers
	// broken holds the status lines, completers and renderers that have failed.
	broken sync.Map

	mu     sync.Mutex
	editor *editor.Editor
	view   view
	// unshown holds the lines of updateSoon, and nextFrame is set while their drawing is due.
	unshown   strings.Builder
	nextFrame *time.Timer
	title     string
	// nextSpin is set while there is no editor and the cursor's line shows view.doing.
	nextSpin *time.Timer
	// answeredAt is when a question with choices was last answered.
	answeredAt time.Time
	// lifetime ends when the prompt is about to close.
	lifetime context.Context
	// These do nothing until Run sets them.
	onQuestion   func(title string)
	onCancel     func()
	onChange     func()
	childEnviron func() []string
}

// NewTerminal touches nothing until it is used.
func NewTerminal(in, out *os.File, getenv func(string) string) *Terminal {
	redraws := getenv("TERM") != "dumb" && term.IsTerminal(int(out.Fd()))
	return &Terminal{
		in:         in,
		out:        out,
		getenv:     getenv,
		color:      redraws && getenv("NO_COLOR") == "",
		redraws:    redraws,
		view:       view{plain: !redraws},
		lifetime:   context.Background(),
		onQuestion: func(string) {},
		onCancel:   func() {},
		onChange:   func() {},
	}
}

func (t *Terminal) editorOptions() editor.Options {
	return editor.Options{In: t.in, Out: t.out, Term: t.getenv("TERM"), Color: t.color}
}

// OnCancel sets what happens when the user backs out of a question.
func (t *Terminal) OnCancel(stop func()) { t.onCancel = stop }

// Close restores the terminal. It is safe at any time, from any goroutine.
func (t *Terminal) Close() {
	t.mu.Lock()
	open := t.editor
	t.editor = nil
	t.mu.Unlock()
	if open != nil {
		open.Close()
	}
}

// update changes the view and draws it, with the lines that change returns added to the scrollback.
func (t *Terminal) update(change func(v *view, style render.Style) string) {
	style := t.style()
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.unshown.String() + t.view.printed(style, change(&t.view, style))
	t.unshown.Reset()
	if t.nextFrame != nil {
		t.nextFrame.Stop()
		t.nextFrame = nil
	}
	if t.editor == nil {
		t.printPlainly(text, style)
		return
	}
	t.editor.Show(text, t.view.live(style))
	if t.host == nil || !t.hasOSC() {
		return
	}
	if title := t.view.title(t.folder()); title != t.title {
		t.title = title
		t.editor.SetTitle(title)
	}
}

// updateSoon is update for changes that come by the thousand. Drawing costs far more than they do, so they share one.
func (t *Terminal) updateSoon(change func(v *view, style render.Style) string) {
	const delay = 10 * time.Millisecond
	style := t.style()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unshown.WriteString(t.view.printed(style, change(&t.view, style)))
	if t.nextFrame == nil {
		t.nextFrame = time.AfterFunc(delay, func() { t.set(func(*view) {}) })
	}
}

// printPlainly keeps what the agent is doing on the last line, where the next output replaces it.
func (t *Terminal) printPlainly(text string, style render.Style) {
	if t.nextSpin != nil {
		t.nextSpin.Stop()
		t.nextSpin, text = nil, "\r\x1b[K"+text
	}
	if t.view.doing != "" && t.redraws {
		text += spinner(style, time.Unix(0, 0)) + style.Dim(render.Line(t.view.doing, style.Width-3)) + "\r"
		t.nextSpin = time.AfterFunc(spinnerPeriod, func() { t.set(func(*view) {}) })
	}
	fmt.Fprint(t.out, text)
}

// set is update for a change that adds no lines.
func (t *Terminal) set(change func(v *view)) {
	t.update(func(v *view, _ render.Style) string {
		change(v)
		return ""
	})
}

// current returns the editor, if one is open.
func (t *Terminal) current() *editor.Editor {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.editor
}

func (t *Terminal) style() render.Style {
	return render.Style{Color: t.color, Width: cmp.Or(t.Width(), 80)}
}

func (t *Terminal) scrollbackStyle() render.Style {
	style := t.style()
	style.Links = t.hasOSC()
	return style
}

// hasOSC reports whether titles, links and notifications may be sent. Linux's own console has none of them.
func (t *Terminal) hasOSC() bool {
	return t.redraws && t.getenv("TERM") != "linux" && t.getenv("TERM") != ""
}

// Width implements frontend.UI.
func (t *Terminal) Width() int {
	width, _, _ := term.GetSize(int(t.out.Fd())) // piped output has none
	return width
}

// withEditor calls ask with the editor, and opens one for that long if the prompt is not open.
func withEditor[T any](ctx context.Context, t *Terminal, ask func(*editor.Editor) (T, error)) (T, error) {
	open := t.current()
	if open == nil {
		var err error
		open, err = t.open(t.editorOptions())
		if err != nil {
			var none T
			return none, err
		}
		defer t.Close()
	}
	t.update(func(v *view, style render.Style) string {
		v.questions++
		return v.settle(style)
	})
	defer t.update(func(v *view, _ render.Style) string { return v.endQuestion() })
	answer, err := ask(open)
	if errors.Is(err, editor.ErrCancelled) {
		if stop, ok := ctx.Value(stopKey{}).(context.CancelFunc); ok {
			stop()
		} else {
			t.onCancel()
		}
		err = context.Canceled
	}
	return answer, err
}

func (t *Terminal) open(options editor.Options) (*editor.Editor, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	options.AnsweredAt = t.answeredAt
	var err error
	t.title = ""
	t.editor, err = editor.Open(options)
	return t.editor, err
}

// Pick implements frontend.UI.
func (t *Terminal) Pick(ctx context.Context, title string, items []string) (int, error) {
	index, _, err := t.PickAction(ctx, title, items, nil)
	return index, err
}

// PickAction implements frontend.Keyboard.
func (t *Terminal) PickAction(
	ctx context.Context, title string, items []string, actions []frontend.Action,
) (index int, key string, err error) {
	safe := make([]string, len(items))
	for i, item := range items {
		safe[i] = render.Line(item, 200)
	}
	var keys []editor.Action
	for _, action := range actions {
		keys = append(keys, editor.Action(action))
	}
	index, err = withEditor(ctx, t, func(e *editor.Editor) (picked int, err error) {
		picked, key, err = e.PickAction(ctx, render.Line(title, 200), safe, keys)
		return picked, err
	})
	return index, key, err
}

// SetDraft implements frontend.Keyboard.
func (t *Terminal) SetDraft(text string) {
	if open := t.current(); open != nil {
		open.Offer(text)
	}
}

// Input implements frontend.UI.
func (t *Terminal) Input(ctx context.Context, prompt string) (string, error) {
	return withEditor(ctx, t, func(e *editor.Editor) (string, error) { return e.Ask(ctx, render.Safe(prompt)) })
}

// Secret implements frontend.UI.
func (t *Terminal) Secret(ctx context.Context, prompt string) (string, error) {
	return withEditor(ctx, t, func(e *editor.Editor) (string, error) { return e.Secret(ctx, prompt) })
}

// editExternally runs the user's editor, which alone among child processes gets the terminal.
func (t *Terminal) editExternally(text string) (string, error) {
	file, err := os.CreateTemp("", "agent-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	// The variable may hold arguments, as in "code --wait".
	program := cmp.Or(t.getenv("VISUAL"), t.getenv("EDITOR"), "vi")
	cmd := exec.Command("sh", "-c", program+` "$1"`, "sh", file.Name())
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = t.in, t.out, t.out, t.childEnviron()
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor %s failed: %w", program, err)
	}
	edited, err := os.ReadFile(file.Name())
	return strings.TrimRight(string(edited), "\r\n"), err
}
