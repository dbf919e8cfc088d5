package lsp

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentrc/internal/text"
	"agentrc/tools"
)

// maxLeftovers is how many files that a rename passed over are named.
const maxLeftovers = 5

type renameArgs struct {
	placeArgs
	NewName string `json:"new_name"`
}

func (renameArgs) writes() bool { return true }

func (s *Set) rename(ctx context.Context, v *visit, d *document, args renameArgs) (tools.Result, error) {
	params, err := args.params(d)
	if err != nil {
		return tools.Result{}, err
	}
	// Some servers put in whatever they are given.
	if args.NewName == "" || strings.ContainsAny(args.NewName, " \t\r\n") {
		return tools.Result{}, errors.New("new_name must be one name, with no spaces")
	}
	r := renaming{v, d.nameAt(*params.Position), args.NewName}
	if err := v.openMentions(ctx, r.from); err != nil {
		return tools.Result{}, err
	}
	edit, err := r.at(ctx, location{params.Document.URI, span{Start: *params.Position}})
	if err == nil {
		edit, err = r.throughAliases(ctx, edit)
	}
	if err != nil {
		return tools.Result{}, err
	}
	if len(edit.steps()) == 0 {
		return tools.Result{}, fmt.Errorf("%s finds nothing to rename at that place", v.Name)
	}
	return v.propose(edit, r.leftovers(ctx, edit), &s.writing)
}

type renaming struct {
	*visit
	from, to string
}

func (r renaming) paramsAt(ctx context.Context, place location) (documentParams, error) {
	d, err := r.openAndWait(ctx, place.URI.path())
	if err != nil {
		return documentParams{}, err
	}
	params := d.params()
	params.Position = &place.Range.Start
	return params, nil
}

func (r renaming) at(ctx context.Context, place location) (workspaceEdit, error) {
	params, err := r.paramsAt(ctx, place)
	if err != nil {
		return workspaceEdit{}, err
	}
	params.NewName = r.to
	return ask(ctx, r.visit, "textDocument/rename", params, workspaceEdit.uris)
}

// throughAliases completes TypeScript's rename, which stops at each import and export and writes an alias
// there. It renames on the other side of each alias too, and where two renames meet, the alias goes.
func (r renaming) throughAliases(ctx context.Context, first workspaceEdit) (workspaceEdit, error) {
	imported, exported := r.from+" as "+r.to, r.to+" as "+r.from
	texts := map[location]string{}
	var aliases []location
	take := func(edit workspaceEdit) {
		for _, step := range edit.steps() {
			for _, e := range step.Edits {
				place := location{step.Document.URI, e.Range}
				earlier, met := texts[place]
				switch {
				case met && earlier != e.NewText:
					texts[place] = r.to
				case !met && (e.NewText == imported || e.NewText == exported):
					texts[place], aliases = e.NewText, append(aliases, place)
				default:
					texts[place] = e.NewText
				}
			}
		}
	}
	take(first)
	if aliases == nil || slices.ContainsFunc(first.steps(), func(step documentChange) bool { return step.Kind != "" }) {
		return first, nil
	}
	for ; len(aliases) > 0; aliases = aliases[1:] {
		var edit workspaceEdit
		var err error
		alias := aliases[0]
		switch {
		case r.hides(alias.URI.path()):
		case texts[alias] == imported:
			edit, err = r.atOrigin(ctx, alias)
		case texts[alias] == exported:
			edit, err = r.at(ctx, alias)
		}
		if err != nil {
			return first, err
		}
		take(edit)
	}
	whole := workspaceEdit{Changes: map[uri][]textEdit{}}
	for place, text := range texts {
		whole.Changes[place.URI] = append(whole.Changes[place.URI], textEdit{place.Range, text})
	}
	return whole, nil
}

// atOrigin renames what is imported at a place, if the project defines it under that name. A dependency keeps its own.
func (r renaming) atOrigin(ctx context.Context, place location) (workspaceEdit, error) {
	params, err := r.paramsAt(ctx, place)
	if err != nil {
		return workspaceEdit{}, err
	}
	places, err := r.definitions(ctx, params)
	for _, at := range places {
		path := at.URI.path()
		if !r.disk[path].Exists() || r.hides(path) {
			continue
		}
		if origin := r.source(path); origin != nil && origin.nameAt(at.Range.Start) == r.from {
			return r.at(ctx, at)
		}
	}
	return workspaceEdit{}, err
}

// leftovers names the files that still hold the old name. A server does not say
// what it cannot see, such as files for another platform or in another project.
func (r renaming) leftovers(ctx context.Context, edit workspaceEdit) string {
	if r.from == "" {
		return ""
	}
	changed := map[string]bool{}
	for _, file := range edit.uris() {
		changed[file.path()] = true
	}
	word := regexp.MustCompile(`(^|[^\pL\pN_])` + r.from + `($|[^\pL\pN_])`)
	var names []string
	var hidden string
	for path, content := range r.filesHolding(ctx, r.from) {
		switch {
		case changed[path] || !word.Match(content):
		case r.hides(path):
			hidden = "files that you may not read"
		default:
			names = append(names, text.OneLine(r.env.Show(path)))
		}
	}
	slices.Sort(names)
	left := strings.Trim(strings.ReplaceAll(listing(names, maxLeftovers, excerpt), "\n", ", ")+", "+hidden, ", ")
	if left == "" {
		return ""
	}
	return fmt.Sprintf("\n[%s is still in %s. "+
		"There it means something else, or %s does not see it; check by building.]", r.from, left, r.Name)
}
