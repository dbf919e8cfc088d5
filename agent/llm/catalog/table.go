package catalog

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/agent/llm"
)

// table has a line for each model, which is parsed only when it is wanted. Its head names the columns.
//
//go:embed models.txt
var table string

type row struct {
	provider, id string
	facts        string
}

// rowsWith returns the rows whose line holds text, in the table's order.
func rowsWith(lines, text string) []row {
	var rows []row
	for line := range strings.Lines(lines) {
		if strings.Contains(line, text) && !strings.HasPrefix(line, "#") {
			provider, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			id, facts, _ := strings.Cut(rest, " ")
			rows = append(rows, row{provider, id, facts})
		}
	}
	return rows
}

func (r row) info() (llm.Info, error) {
	var info llm.Info
	var seconds int
	var efforts string
	if _, err := fmt.Sscan(r.facts, &info.ContextWindow, &info.MaxOutput, &seconds, &efforts); err != nil {
		return llm.Info{}, err
	}
	info.CacheLifetime = time.Duration(seconds) * time.Second
	info.NoReasoning, info.NoLevels = efforts == "-", strings.HasSuffix(efforts, "on")
	if !info.NoReasoning {
		info.Efforts = strings.Split(efforts, ",")
	}
	if info.NoLevels {
		info.Efforts[len(info.Efforts)-1] = "medium"
	}

	var next *llm.Tier
	for _, column := range slices.Backward(strings.Fields(r.facts)[4:]) {
		if !strings.Contains(column, ":") {
			column = "0:" + column
		}
		tier := &llm.Tier{Price: llm.Price{Tier: next}}
		p := &tier.Price
		_, err := fmt.Sscanf(column, "%d:%g,%g,%g,%g", &tier.Above, &p.Input, &p.Output, &p.CacheRead, &p.CacheWrite)
		if err != nil {
			return llm.Info{}, err
		}
		next, info.Price = tier, p
	}
	return info, nil
}
