package lua

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	gopher "github.com/yuin/gopher-lua"

	"agentrc/lua/vm"
)

// What the console shows of a table.
const (
	maxShownDepth   = 6
	maxShownEntries = 1000
	maxShownWidth   = 72
)

// Evaluate runs an expression or statements, and returns their values as text, a line for each.
func (r *Runtime) Evaluate(ctx context.Context, code string) (string, error) {
	state, err := r.State(ctx)
	if err != nil {
		return "", err
	}
	var lines []string
	err = state.Do(ctx, func(L *gopher.LState) error {
		chunk, err := state.Load(L, "/lua", []byte("return "+code))
		if err != nil {
			chunk, err = state.Load(L, "/lua", []byte(code))
		}
		if err != nil {
			return err
		}
		values, err := state.Call(L, chunk)
		for _, value := range values {
			if text, ok := value.(gopher.LString); ok {
				lines = append(lines, string(text))
			} else {
				lines = append(lines, (&printer{meter: vm.Meter{L: L}}).show(value))
			}
		}
		return err
	})
	return strings.Join(lines, "\n"), vm.Traced(err)
}

// printer writes a value much as Lua source would.
type printer struct {
	// open holds the tables that are being written, outermost first.
	open    []*gopher.LTable
	entries int
	meter   vm.Meter
}

func (p *printer) show(value gopher.LValue) string {
	switch value := value.(type) {
	case gopher.LString:
		p.count(value)
		return strconv.Quote(string(value))
	case *gopher.LTable:
		return p.showTable(value)
	case *gopher.LNilType, gopher.LBool, gopher.LNumber:
		return value.String()
	default:
		return "<" + value.Type().String() + ">"
	}
}

// count allows for the copies that each table around text makes of it.
func (p *printer) count(text gopher.LString) { p.meter.Add(4 * len(text) * (1 + len(p.open))) }

func (p *printer) showTable(table *gopher.LTable) string {
	if len(p.open) == maxShownDepth || slices.Contains(p.open, table) {
		return "{...}"
	}
	p.open = append(p.open, table)
	items, named := p.entriesOf(table)
	p.open = p.open[:len(p.open)-1]
	slices.Sort(named)
	entries := slices.Concat(items, named)
	line := strings.Join(entries, ", ")
	switch {
	case line == "":
		return "{}"
	case len(line) <= maxShownWidth && !strings.Contains(line, "\n"):
		return "{ " + line + " }"
	default:
		return "{\n  " + strings.ReplaceAll(strings.Join(entries, ",\n"), "\n", "\n  ") + ",\n}"
	}
}

func (p *printer) entriesOf(table *gopher.LTable) (items, named []string) {
	for key, value := table.Next(gopher.LNil); key != gopher.LNil; key, value = table.Next(key) {
		p.entries++
		name, isText := key.(gopher.LString)
		switch {
		case p.entries > maxShownEntries:
			return append(items, "..."), named
		case key == gopher.LNumber(len(items)+1):
			items = append(items, p.show(value))
		case isText && name != "" && !strings.ContainsFunc(string(name), isNotInName):
			p.count(name)
			named = append(named, fmt.Sprintf("%s = %s", name, p.show(value)))
		default:
			named = append(named, fmt.Sprintf("[%s] = %s", p.show(key), p.show(value)))
		}
	}
	return items, named
}

func isNotInName(char rune) bool {
	return char != '_' && !unicode.IsLetter(char) && !unicode.IsDigit(char)
}
