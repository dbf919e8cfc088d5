package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files"
)

const (
	// ToolPattern matches the names of all the tools.
	ToolPattern = "lsp_*"
	// DiagnosticsTool is the tool on whose behalf files are checked after an edit.
	DiagnosticsTool = "lsp_diagnostics"
)

const defaultLimit = 100

// Tools returns the lsp_* tools.
func (s *Set) Tools() []tools.Tool {
	return []tools.Tool{
		tool(s, DiagnosticsTool, tools.KindRead, "List a file's errors and warnings, from its language server.", diagnostics),
		tool(s, "lsp_definition", tools.KindSearch, "Find where a symbol is defined.", definition),
		tool(s, "lsp_references", tools.KindSearch, "Find every use of a symbol.", references),
		tool(s, "lsp_hover", tools.KindRead, "Show a symbol's type and documentation.", hover),
		tool(s, "lsp_rename", tools.KindEdit, "Rename a symbol in every file that uses it.", s.rename),
		tool(s, "lsp_symbols", tools.KindSearch,
			"Outline a file or, with query, find symbols by name in all files of its language.", symbols),
		tool(s, "lsp_code_actions", tools.KindEdit,
			"List the fixes and refactorings for some lines or, with apply, make one.", s.codeActions),
	}
}

// arguments are those of one tool.
type arguments interface {
	file() string
	// writes reports whether the call goes on to change files.
	writes() bool
}

type fileArgs struct {
	Path string `json:"path"`
}

func (a fileArgs) file() string { return a.Path }

func (fileArgs) writes() bool { return false }

type placeArgs struct {
	fileArgs
	Line   int    `json:"line"`
	Symbol string `json:"symbol,omitempty" jsonschema:"its name, as written on that line"`
	Column int    `json:"column,omitempty" jsonschema:"in characters from 1; needed if symbol does not tell"`
}

// params asks about the place in d.
func (a placeArgs) params(d *document) (documentParams, error) {
	if a.Symbol == "" && a.Column == 0 {
		return documentParams{}, errors.New("give symbol, or a column counted from 1")
	}
	at, err := d.locate(a.Line, a.Column, a.Symbol)
	params := d.params()
	params.Position = &at
	return params, err
}

func tool[Args arguments](
	s *Set, name string, kind tools.Kind, description string,
	run func(context.Context, *visit, *document, Args) (tools.Result, error),
) tools.Tool {
	return tools.New(tools.Spec{
		Name:        name,
		Kind:        kind,
		Description: description,
	}, func(env *tools.Env, args Args) (tools.Action, error) {
		target, err := files.NewTarget(env, args.file())
		if err != nil {
			return tools.Action{}, err
		}
		server, err := s.serving(target.Real)
		if err != nil {
			return tools.Action{}, fmt.Errorf("%s: %w", target.Name, err)
		}
		return tools.Action{
			Effects: permissions.Effects{Reads: []string{target.Path}, Program: server.Program()},
			Subject: target.Name, Exclusive: args.writes(),
			Run: func(ctx context.Context, execCtx tools.ExecContext) (result tools.Result, err error) {
				if _, err := target.Find(execCtx.Hidden); err != nil {
					return result, err
				}
				err = s.use(ctx, server, env, execCtx, func(ctx context.Context, v *visit) error {
					v.subject = target.Real
					d, err := v.openAndWait(ctx, target.Real)
					if err == nil {
						result, err = run(ctx, v, d, args)
					}
					return err
				})
				return result, err
			},
		}, nil
	})
}

func diagnostics(ctx context.Context, v *visit, d *document, _ fileArgs) (tools.Result, error) {
	found, err := v.diagnose(ctx, d)
	if err != nil {
		return tools.Result{}, err
	}
	name := v.env.Show(d.path)
	listed := listing(found.items, defaultLimit, func(item diagnostic) string { return v.describe(d, item) })
	switch {
	case found.doubt != "":
		return tools.Text(strings.TrimSpace(listed + "\n" + v.notFullyChecked(name, found.doubt))), nil
	case listed == "":
		return tools.Text(fmt.Sprintf("%s finds no problems in %s.", v.Name, name)), nil
	}
	return tools.Text(listed), nil
}

func (s Server) notFullyChecked(what, doubt string) string {
	return fmt.Sprintf("[%s may not have checked all of %s: %s]", s.Name, what, doubt)
}

func (v *visit) describe(d *document, item diagnostic) string {
	place, _ := v.place(location{uriOf(d.path), item.Range})
	names := []string{
		severityError: "error", severityWarning: "warning", severityInformation: "note", severityHint: "hint",
	}
	severity := names[item.Severity]
	return fmt.Sprintf("%s: %s: %s", place, severity, clip(item.Message, maxDiagnostic))
}
