package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"agentrc/internal/diff"
	"agentrc/internal/fingerprint"
	"agentrc/internal/safewrite"
	"agentrc/permissions"
	"agentrc/tools"
)

const (
	// maxResultDiff bounds the diff that is logged with a result.
	maxResultDiff = 64 << 10
	// outdatedNote follows the name of a file that was changed all the same.
	outdatedNote = " had changed since you last read it; read it again before relying on the rest."
)

// changer runs the calls that change a file.
type changer struct {
	// lock keeps two calls from both starting from the same content.
	lock sync.Mutex
}

// state is a file as a change finds it.
type state struct {
	exists bool
	kind   safewrite.Kind
	raw    []byte
	format Format
	stamp  fingerprint.Stamp
	// outdated is set if the model last saw other content.
	outdated bool
}

// becomes gives the file new content, provided that it is still in this state.
func (s state) becomes(path string, raw []byte) safewrite.Change {
	return safewrite.Change{
		Path:   path,
		Before: safewrite.Entry{Kind: s.kind, Content: s.raw},
		After:  safewrite.Entry{Kind: cmp.Or(s.kind, safewrite.Regular), Content: raw},
	}
}

// change is what a call would make of a file.
type change struct {
	from          state
	raw           []byte
	before, after string // as text
	report        string // for the model
	// whole is set if the model wrote all of the new content.
	whole bool
}

// planner works out a change without making it.
type planner func(Target, state, tools.ExecContext) (change, error)

func (c *changer) action(env *tools.Env, path string, plan planner) (tools.Action, error) {
	if strings.HasSuffix(path, "/") {
		return tools.Action{}, fmt.Errorf("%s names a folder; give the path of a file", path)
	}
	target, err := NewTarget(env, path)
	call := &changeCall{target: target, plan: plan, lock: &c.lock}
	return tools.Action{
		Effects: permissions.Effects{Reads: []string{target.Path}, Writes: []string{target.Path}},
		Subject: target.Name,
		Preview: call.preview,
		Run:     call.run,
	}, err
}

type changeCall struct {
	target Target
	plan   planner
	lock   *sync.Mutex

	previewed *change
	diff      string
}

func (c *changeCall) preview() (string, error) {
	now, err := load(c.target)
	if err != nil {
		return "", err
	}
	// The policy has not been applied yet, so an error may suggest no other file's name.
	planned, err := c.plan(c.target, now, tools.ExecContext{Hidden: func(string) bool { return true }})
	if err != nil {
		return "", err
	}
	c.previewed, c.diff = &planned, planned.diff(c.target.Name)
	return c.diff, nil
}

func (c *changeCall) run(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	now, err := load(c.target)
	if err != nil {
		return tools.Result{}, err
	}
	planned, err := c.planFrom(now, execCtx)
	if err != nil {
		return tools.Result{}, err
	}
	if err := ctx.Err(); err != nil {
		return tools.Result{}, err
	}

	var reformatted map[string]bool
	if now.exists && bytes.Equal(now.raw, planned.raw) {
		planned.report = c.target.Name + " already has this content."
	} else {
		changes := []safewrite.Change{now.becomes(c.target.Real, planned.raw)}
		reformatted, err = writeAll(ctx, c.target.env, execCtx, changes)
		if err != nil {
			return tools.Result{}, err
		}
	}
	result := tools.Result{Text: planned.report, Diff: c.diff}
	view := tools.WholeView(c.target.Real, fingerprint.StampAt(c.target.Real))
	switch {
	case reformatted[c.target.Real]:
		result.Text += " The file" + reformattedNote
	case planned.whole:
		result.AddView(view)
	case planned.from.outdated:
		result.Text += " The file" + outdatedNote
	default:
		view.Spans, view.EditOf = nil, &tools.View{Path: view.Path, Stamp: planned.from.stamp}
		result.AddView(view)
	}
	result.Text += c.target.nameNote()
	if c.previewed == nil {
		result.Diff = planned.diff(c.target.Name)
	}
	result.Diff = boundDiff(result.Diff)
	return result, nil
}

// planFrom gives the change that was previewed, if any, provided that the file is still as it was then.
func (c *changeCall) planFrom(now state, execCtx tools.ExecContext) (change, error) {
	if c.previewed == nil {
		return c.plan(c.target, now, execCtx)
	}
	then := c.previewed.from
	if now.exists != then.exists || !bytes.Equal(now.raw, then.raw) {
		return change{}, fmt.Errorf("%s changed while this call waited for approval, so nothing was written; "+
			"read it again", c.target.Name)
	}
	return *c.previewed, nil
}

// load reads a file that is to be changed. A missing one is not outdated: it has nothing to lose.
func load(target Target) (state, error) {
	info, err := target.stat()
	if errors.Is(err, fs.ErrNotExist) {
		return state{format: Sniff(nil)}, nil
	}
	if err == nil {
		err = safewrite.CheckWritable(target.Path, info)
	}
	if err != nil {
		return state{}, err
	}
	raw, err := safewrite.ReadWhole(target.Name, target.Real, info)
	if err != nil {
		return state{}, err
	}
	now, err := throughEditor(target.env, target.Real, raw)
	stamp := now.stamp(fingerprint.StampOf(info))
	return state{
		exists:   true,
		kind:     safewrite.KindOf(info.Mode()),
		raw:      now.raw,
		format:   Sniff(raw),
		stamp:    stamp,
		outdated: target.env.Seen.Outdated(target.Real, stamp),
	}, err
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (c *changer) prepareWrite(env *tools.Env, args writeArgs) (tools.Action, error) {
	return c.action(env, args.Path, args.plan)
}

func (args writeArgs) plan(target Target, from state, _ tools.ExecContext) (change, error) {
	if err := target.checkTwin(from); err != nil {
		return change{}, fmt.Errorf("nothing was written: %w", err)
	}
	if from.exists {
		if err := CheckSeen(target.env, target.Real, from.stamp, from.raw); err != nil {
			return change{}, fmt.Errorf("%s was not replaced: %w", target.Name, err)
		}
	}
	planned := change{from: from, raw: []byte(args.Content), after: args.Content, whole: true}
	planned.report = fmt.Sprintf("Created %s.", target.Name)
	if from.exists {
		planned.report = fmt.Sprintf("Replaced the content of %s.", target.Name)
	}
	if from.format.Binary {
		planned.before = binaryNote(from.raw)
		return planned, nil
	}
	planned.after = from.format.withoutExtraBOM(planned.after)
	var err error
	planned.before, err = from.format.decode(from.raw)
	if err != nil {
		return change{}, fmt.Errorf("%s was not changed: %w", target.Name, err)
	}
	if old := unixLines(planned.before); old != planned.before {
		planned.after = splice(planned.before, diff.LineEdits(old, unixLines(planned.after)))
	}
	planned.raw = from.format.encode(planned.after)
	if err := CheckText(target.Real, from.raw, planned.raw); err != nil {
		return change{}, fmt.Errorf("%s was not changed: %w", target.Name, err)
	}
	return planned, nil
}
