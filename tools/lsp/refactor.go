package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/tools"
)

type actionsArgs struct {
	placeArgs
	EndLine int    `json:"end_line,omitempty"`
	Apply   string `json:"apply,omitempty" jsonschema:"the title of a listed action"`
}

func (a actionsArgs) writes() bool { return a.Apply != "" }

// selection is whole lines, unless a symbol or a column narrows it to one place or gives its start.
func (a actionsArgs) selection(d *document) (selected span, err error) {
	last := cmp.Or(a.EndLine, a.Line)
	if err := cmp.Or(d.checkLine(a.Line), d.checkLine(last)); err != nil {
		return span{}, err
	}
	if last < a.Line {
		return span{}, errors.New("end_line comes before line")
	}
	first := d.line(a.Line - 1)
	indent := strings.TrimSuffix(first, strings.TrimLeft(first, " \t"))
	selected = span{after(a.Line-1, indent), after(last-1, d.line(last-1))}
	if a.Symbol != "" || a.Column != 0 {
		selected.Start, err = d.locate(a.Line, a.Column, a.Symbol)
		if a.EndLine == 0 {
			selected.End = selected.Start
		}
	}
	return selected, err
}

type codeAction struct {
	Title, Kind             string
	Edit                    *workspaceEdit
	Command, Data, Disabled json.RawMessage
	// raw goes back to the server to be resolved.
	raw json.RawMessage
}

func (a *codeAction) UnmarshalJSON(raw []byte) error {
	type plain codeAction
	err := json.Unmarshal(raw, (*plain)(a))
	a.Title, a.raw = excerpt(a.Title), slices.Clone(raw)
	return err
}

// mayRun picks out the commands that propose an edit, where they can do nothing else. With no
// sandbox they could write past the gate: TypeScript's command for a move makes the new file itself.
func (v *visit) mayRun(a codeAction) bool {
	onlyProposes := strings.HasPrefix(a.Kind, "refactor") && a.Kind != "refactor.move.newFile"
	return v.execCtx.Sandbox != nil && offered(a.Command) && onlyProposes
}

func (a codeAction) uris() []uri {
	if a.Edit == nil {
		return nil
	}
	return a.Edit.uris()
}

func (s *Set) codeActions(ctx context.Context, v *visit, d *document, args actionsArgs) (tools.Result, error) {
	actions, err := v.actionsFor(ctx, d, args)
	if err != nil {
		return tools.Result{}, err
	}
	titles := cmp.Or(listing(actions, defaultLimit, func(a codeAction) string {
		return strings.TrimSuffix(fmt.Sprintf("%s [%s]", a.Title, excerpt(a.Kind)), " []")
	}), v.Name+" offers no edits there.")
	if args.Apply == "" {
		return tools.Text(titles), nil
	}
	wanted := excerpt(args.Apply)
	isWanted := func(a codeAction) bool { return wanted == a.Title || wanted == a.Title+" ["+a.Kind+"]" }
	i := slices.IndexFunc(actions, isWanted)
	if i < 0 {
		return tools.Result{}, fmt.Errorf("no action there has the title %q:\n%s", args.Apply, titles)
	}
	edit, err := v.editOf(ctx, actions[i])
	if err != nil {
		return tools.Result{}, err
	}
	if len(edit.steps()) == 0 {
		return tools.Result{}, fmt.Errorf("%s gives no edit for %q, so nothing was changed", v.Name, args.Apply)
	}
	return v.propose(edit, "", &s.writing)
}

func (v *visit) editOf(ctx context.Context, action codeAction) (_ workspaceEdit, err error) {
	if action.Edit == nil && action.Data != nil {
		action, err = ask(ctx, v, "codeAction/resolve", action.raw, codeAction.uris)
		if err != nil {
			return workspaceEdit{}, err
		}
	}
	switch {
	case action.Edit != nil:
		return *action.Edit, nil
	case !v.mayRun(action):
		return workspaceEdit{}, nil
	}
	return withExactPositions(ctx, v, func() (workspaceEdit, error) {
		v.handler.takeProposed()
		// The command asks for its edit to be made, and may fail because that is declined for now.
		err := v.call(ctx, "workspace/executeCommand", action.Command, nil)
		if edit := v.handler.takeProposed(); edit != nil {
			return *edit, nil
		}
		return workspaceEdit{}, err
	}, workspaceEdit.uris)
}

// actionsFor leaves out the actions that give no edit.
func (v *visit) actionsFor(ctx context.Context, d *document, args actionsArgs) ([]codeAction, error) {
	selected, err := args.selection(d)
	if err != nil {
		return nil, err
	}
	found, err := v.diagnose(ctx, d)
	if err != nil && !errors.Is(err, errSilent) {
		return nil, err
	}
	problems := slices.DeleteFunc(found.items, func(p diagnostic) bool {
		return p.Range.End.compare(selected.Start) < 0 || p.Range.Start.compare(selected.End) > 0
	})
	params := d.params()
	params.Range, params.Context = &selected, &requestContext{Diagnostics: append([]diagnostic{}, problems...)}
	actions, err := ask(ctx, v, "textDocument/codeAction", params, func(actions []codeAction) (uris []uri) {
		for _, action := range actions {
			uris = append(uris, action.uris()...)
		}
		return uris
	})
	actions = slices.DeleteFunc(actions, func(a codeAction) bool {
		return offered(a.Disabled) || a.Edit == nil && a.Data == nil && !v.mayRun(a)
	})
	// A title must name one action.
	seen := map[string]int{}
	for i, action := range actions {
		seen[action.Title]++
		if seen[action.Title] > 1 {
			actions[i].Title = fmt.Sprintf("(%d) %s", seen[action.Title], action.Title)
		}
	}
	return actions, err
}
