package repl

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"agentrc/cmd/agent/internal/render"
	"agentrc/tools"
	"agentrc/tools/background"
	"agentrc/tools/command"
)

// maxDetails bounds what a turn of any length keeps for Ctrl-O.
const maxDetails = 1000

// A detail is a finished call or a piece of reasoning, of which the scrollback may show only part.
type detail struct {
	call      *finishedCall
	nested    bool
	reasoning string
}

func (v *view) keep(d detail) {
	v.details = append(v.details[max(0, len(v.details)+1-maxDetails):], d)
}

// An opener is an item of Ctrl-O's list.
type opener struct {
	title string
	// open returns it in full, safe and styled.
	open func(render.Style) string
}

// openDetail lets the user pick something that was left out, and shows all of it. A turn goes on meanwhile.
func (r *repl) openDetail(ctx context.Context) {
	if !r.opening.CompareAndSwap(false, true) {
		return
	}
	defer r.opening.Store(false)
	items := r.openers()
	if len(items) == 0 {
		r.Print("There is nothing to open: Ctrl-O lists the last turn's calls and reasoning, and running tasks.\n\n")
		return
	}
	titles := make([]string, len(items))
	for i, item := range items {
		titles[i] = item.title
	}
	picked, err := r.input.Pick(ctx, "Open", titles)
	if err != nil {
		return
	}
	style := r.style()
	text := items[picked].open(style)
	_, height, _ := term.GetSize(int(r.out.Fd())) // piped output has none
	if pager := r.getenv("PAGER"); pager != "" && r.redraws && strings.Count(text, "\n")+2 >= height {
		r.page(pager, render.Uncolored(text))
		return
	}
	r.printPaced(text+"\n\n", func(_ render.Style, piece string) string { return piece })
}

func (r *repl) page(pager, text string) {
	cmd := exec.Command("sh", "-c", pager)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = strings.NewReader(text+"\n"), r.out, r.out, r.childEnviron()
	var err error
	r.input.Suspend(func() { err = cmd.Run() })
	if err != nil {
		r.warn(fmt.Errorf("the pager %s failed: %w", pager, err))
	}
}

// openers lists what runs, and then what has ended, the latest first.
func (r *repl) openers() (items []opener) {
	plain := render.Style{Width: r.style().Width - 3}
	outputs := r.host.Agent().Env().OutputDir
	r.set(func(v *view) {
		for _, call := range v.running {
			head := row{mark: "… ", verb: verbOf(call.Name).doing, subject: subjectOf(call.Call)}
			output := string(call.output)
			items = append(items, opener{head.draw(plain), func(render.Style) string {
				return inFull(call.Subject, output)
			}})
		}
		details := v.details
		if thought := strings.TrimSpace(v.reasoning.String()); thought != "" {
			details = append(slices.Clip(details), detail{reasoning: thought})
		}
		for _, d := range slices.Backward(details) {
			items = append(items, opener{d.title(plain), func(style render.Style) string { return d.open(style, outputs) }})
		}
	})
	for _, task := range r.host.Session().Tasks.List() {
		if task.State == background.Running {
			title := render.Line("… background task "+task.String(), plain.Width)
			items = slices.Insert(items, 0, opener{title, func(render.Style) string { return outputOf(task) }})
		}
	}
	return items
}

func outputOf(task background.Task) string {
	output, err := os.ReadFile(task.Log)
	if err != nil {
		return render.Safe(err.Error())
	}
	return inFull(task.Command, string(output))
}

func (d detail) title(style render.Style) string {
	if d.call == nil {
		return row{mark: "∴ ", verb: "thought:", subject: firstLine(d.reasoning)}.draw(style)
	}
	head, _ := d.call.describe(style)
	if d.nested {
		head.mark += "↳ "
	}
	return head.draw(style)
}

// open reads an output that was too long for the model from its file, which must be in the folder outputs.
func (d detail) open(style render.Style, outputs string) string {
	if d.call == nil {
		return strings.TrimSuffix(style.Markdown(d.reasoning), "\n")
	}
	result := d.call.Result
	switch {
	case result.Diff != "":
		return style.Diff(result.Diff)
	case result.Show != "":
		return render.Safe(result.Show)
	case verbOf(d.call.Name).isCommand:
		result.Text, _ = command.Split(result.Text)
	}
	text, path, _ := tools.FindCut(result.Text)
	if filepath.Dir(path) == outputs {
		if whole, err := os.ReadFile(path); err == nil {
			text = string(whole)
		}
	}
	return inFull(d.call.Subject, text)
}

// inFull gives a subject, which its row may have cut, and then the output.
func inFull(subject, output string) string {
	output = strings.TrimRight(render.LastDrawn(render.Uncolored(output)), "\n")
	if output == "" {
		output = "(no output)"
	}
	if subject != "" {
		output = strings.TrimSpace(subject) + "\n───\n" + output
	}
	return render.Safe(output)
}
