package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/tools"
)

func urisOf(places list[location]) (uris []uri) {
	for _, place := range places {
		uris = append(uris, place.URI)
	}
	return uris
}

func (v *visit) definitions(ctx context.Context, params documentParams) (list[location], error) {
	return ask(ctx, v, "textDocument/definition", params, urisOf)
}

func definition(ctx context.Context, v *visit, d *document, args placeArgs) (tools.Result, error) {
	params, err := args.params(d)
	if err != nil {
		return tools.Result{}, err
	}
	places, err := v.definitions(ctx, params)
	return v.showPlaces(places, defaultLimit, "definition"), err
}

type referencesArgs struct {
	placeArgs
	Limit int `json:"limit,omitempty"`
}

func references(ctx context.Context, v *visit, d *document, args referencesArgs) (tools.Result, error) {
	params, err := args.params(d)
	if err != nil {
		return tools.Result{}, err
	}
	if err := v.openMentions(ctx, d.nameAt(*params.Position)); err != nil {
		return tools.Result{}, err
	}
	params.Context = &requestContext{IncludeDeclaration: true}
	places, err := ask(ctx, v, "textDocument/references", params, urisOf)
	slices.SortFunc(places, func(a, b location) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), a.Range.Start.compare(b.Range.Start))
	})
	return v.showPlaces(slices.Compact(places), args.Limit, "reference"), err
}

func (v *visit) showPlaces(places []location, limit int, what string) tools.Result {
	if len(places) == 0 {
		return tools.Text(fmt.Sprintf("%s finds no %s for that place.", v.Name, what))
	}
	return showVisible(v, places, limit, func(at location) uri { return at.URI }, func(at location) string {
		place, code := v.place(at)
		return strings.TrimSuffix(place+": "+code, ": ")
	})
}

// showVisible lists the items that do not lie in hidden files, and counts those that do.
func showVisible[T any](v *visit, items []T, limit int, in func(T) uri, line func(T) string) tools.Result {
	visible := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return v.hides(in(item).path()) })
	text := listing(visible, cmp.Or(max(limit, 0), defaultLimit), line)
	if hidden := len(items) - len(visible); hidden > 0 {
		text = strings.TrimPrefix(fmt.Sprintf("%s\n[%d in files that you may not read]", text, hidden), "\n")
	}
	return tools.Text(text)
}

// markup is a string, or an object that has one as its value.
type markup string

func (m *markup) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' {
		return json.Unmarshal(raw, &struct{ Value *markup }{m})
	}
	return json.Unmarshal(raw, (*string)(m))
}

func hover(ctx context.Context, v *visit, d *document, args placeArgs) (tools.Result, error) {
	params, err := args.params(d)
	if err != nil {
		return tools.Result{}, err
	}
	// What is shown comes from the definition, a constant's value too. Not all that has a type has one.
	places, _ := v.definitions(ctx, params)
	if slices.ContainsFunc(places, func(at location) bool { return v.hides(at.URI.path()) }) {
		return tools.Result{}, errors.New("that is defined in a file that you may not read")
	}
	var answer struct{ Contents list[markup] }
	err = v.call(ctx, "textDocument/hover", params, &answer)
	text := listing(answer.Contents, defaultLimit, func(part markup) string { return string(part) })
	return tools.Text(cmp.Or(strings.TrimSpace(text), v.Name+" knows nothing about that place.")), err
}

type symbolsArgs struct {
	fileArgs
	Query string `json:"query,omitempty"`
	Limit int    `json:"limit,omitempty"`
}

// symbol is a DocumentSymbol, which has children, or a SymbolInformation, which has a location.
type symbol struct {
	Name, Detail, ContainerName string
	Kind                        int
	Location                    location
	SelectionRange              span
	Children                    []symbol

	depth int
}

const symbolKinds = "symbol file module namespace package class method property field constructor " +
	"enum interface function " +
	"variable constant string number boolean array object key null member struct event operator parameter"

func (s symbol) String() string {
	kinds := strings.Fields(symbolKinds)
	if s.Kind < 0 || s.Kind >= len(kinds) {
		s.Kind = 0
	}
	if s.ContainerName != "" {
		s.Detail += " in " + s.ContainerName
	}
	return excerpt(kinds[s.Kind] + " " + s.Name + " " + s.Detail)
}

func symbols(ctx context.Context, v *visit, d *document, args symbolsArgs) (tools.Result, error) {
	if args.Query != "" {
		return v.findSymbols(ctx, args)
	}
	var tree []symbol
	if err := v.call(ctx, "textDocument/documentSymbol", d.params(), &tree); err != nil || len(tree) == 0 {
		return tools.Text(fmt.Sprintf("%s finds no symbols in %s.", v.Name, v.env.Show(d.path))), err
	}
	return tools.Text(listing(flatten(tree, 0), cmp.Or(max(args.Limit, 0), 3*defaultLimit), func(s symbol) string {
		return fmt.Sprintf("%s%s %v", strings.Repeat("  ", s.depth), d.show(s.start()), s)
	})), nil
}

func (s symbol) start() position {
	if s.Location.URI != "" {
		return s.Location.Range.Start
	}
	return s.SelectionRange.Start
}

func flatten(tree []symbol, depth int) (flat []symbol) {
	slices.SortStableFunc(tree, func(a, b symbol) int { return a.start().compare(b.start()) })
	for _, s := range tree {
		s.depth = depth
		flat = append(append(flat, s), flatten(s.Children, depth+1)...)
	}
	return flat
}

// findSymbols puts the workspace's own before those of its dependencies.
func (v *visit) findSymbols(ctx context.Context, args symbolsArgs) (tools.Result, error) {
	if err := v.openMentions(ctx, args.Query); err != nil {
		return tools.Result{}, err
	}
	params := map[string]string{"query": args.Query}
	found, err := ask(ctx, v, "workspace/symbol", params, func(found []symbol) (uris []uri) {
		for _, s := range found {
			uris = append(uris, s.Location.URI)
		}
		return uris
	})
	if len(found) == 0 {
		return tools.Text(fmt.Sprintf("%s finds no symbol like %q.", v.Name, args.Query)), err
	}
	var own, others []symbol
	for _, s := range found {
		if paths.Within(v.root, s.Location.URI.path()) {
			own = append(own, s)
		} else {
			others = append(others, s)
		}
	}
	limit := cmp.Or(args.Limit, defaultLimit/2)
	fileOf := func(s symbol) uri { return s.Location.URI }
	return showVisible(v, append(own, others...), limit, fileOf, func(s symbol) string {
		place, _ := v.place(s.Location)
		return fmt.Sprintf("%s: %v", place, s)
	}), err
}
