package slash

import (
	"context"
	"fmt"
	"strconv"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/text"
)

func usageCommand(_ context.Context, h *host.Host, _ string) error {
	turn, total := h.Agent().Recorder().Meter().Usage()
	priced := h.Config().ProviderRegistry.Info(h.Agent().Live().Model()).Price != nil
	row := func(label string, show func(llm.Usage) string) []string {
		return []string{label, show(turn), show(total)}
	}
	report := frontend.Table(h.User.Width(), [][]string{
		{"", "last turn", "session"},
		row("input", func(u llm.Usage) string { return strconv.Itoa(u.Input) }),
		row("output", func(u llm.Usage) string { return strconv.Itoa(u.Output) }),
		row("cache read", func(u llm.Usage) string { return strconv.Itoa(u.CacheRead) }),
		row("cache write", func(u llm.Usage) string { return strconv.Itoa(u.CacheWrite) }),
		row("cache hit rate", func(u llm.Usage) string {
			return fmt.Sprintf("%.0f%%", 100*float64(u.CacheRead)/float64(max(1, u.Prompt())))
		}),
		row("cost", func(u llm.Usage) string {
			if !priced && u.Cost == 0 {
				return "unknown"
			}
			return fmt.Sprintf("$%.4f", u.Cost)
		}),
	})
	ledger := ledgerOf(h)
	if total.Cost > 0 {
		report += "\n\nWhere the money went\n" + frontend.Table(h.User.Width(), ledger.byPurpose(total.Cost))
	}
	if kinds := ledger.byKind(total.Cost); len(kinds) > 0 {
		report += "\n\n" + frontend.Table(h.User.Width(), kinds)
	}
	if saving := ledger.saving(); saving != "" {
		report += "\n\n" + saving
	}
	h.User.Print(report)
	return nil
}

// ledger is a session's, with each entry's price.
type ledger []pricedEntry

type pricedEntry struct {
	session.Entry
	// price is that of a request of the entry's mean size, and zero if it is unknown.
	price llm.Price
}

func ledgerOf(h *host.Host) (entries ledger) {
	for _, entry := range h.Agent().Recorder().Ledger() {
		price := priceOf(h, entry.Author, entry.Prompt()/entry.Requests)
		entries = append(entries, pricedEntry{entry, price})
	}
	return entries
}

// priceOf gives the flat price of requests of a size, or zero. An empty model is the one in use.
func priceOf(h *host.Host, model string, tokens int) llm.Price {
	known := h.Config().ProviderRegistry.Info(h.Agent().Model().Parse(model)).Price
	if known == nil {
		return llm.Price{}
	}
	return known.For(tokens).Flat()
}

func (l ledger) byPurpose(total float64) (rows [][]string) {
	var labels []string
	costs, requests := map[string]float64{}, map[string]int{}
	for _, entry := range l {
		label := labelOf(entry.Account)
		if requests[label] == 0 {
			labels = append(labels, label)
		}
		costs[label] += entry.Cost
		requests[label] += entry.Requests
	}
	for _, label := range labels {
		rows = append(rows, append(costRow(label, costs[label], total), text.Count(requests[label], "request")))
	}
	return rows
}

func labelOf(account session.Account) string {
	switch {
	case account.Subagent:
		return "subagents"
	case !account.Aside:
		return "conversation"
	case account.Purpose == event.ForSummary:
		return "summaries"
	case account.Purpose == event.ForQuestion:
		return "side questions"
	case account.Purpose == event.ForVerdict:
		return "judging the goal"
	case account.Purpose == event.ForSearch:
		return "web searches"
	case account.Purpose == event.ForRefresh:
		return "keeping the cache warm"
	default:
		return "other requests"
	}
}

// byKind shares out what was billed by the prices, since a gateway's bill may differ from them.
func (l ledger) byKind(total float64) (rows [][]string) {
	for _, kind := range []struct {
		label string
		only  func(llm.Usage) llm.Usage
	}{
		{"reading the cache", func(u llm.Usage) llm.Usage { return llm.Usage{CacheRead: u.CacheRead} }},
		{"writing the cache", func(u llm.Usage) llm.Usage { return llm.Usage{CacheWrite: u.CacheWrite} }},
		{"uncached input", func(u llm.Usage) llm.Usage { return llm.Usage{Input: u.Input} }},
		{"replies", func(u llm.Usage) llm.Usage { return llm.Usage{Output: u.Output} }},
	} {
		cost := 0.0
		for _, entry := range l {
			if listed := entry.price.Cost(entry.Usage); listed > 0 {
				cost += entry.Cost * entry.price.Cost(kind.only(entry.Usage)) / listed
			}
		}
		if cost > 0 {
			rows = append(rows, costRow(kind.label, cost, total))
		}
	}
	return rows
}

func costRow(label string, cost, total float64) []string {
	return []string{label, fmt.Sprintf("$%.4f", cost), fmt.Sprintf("%.0f%%", 100*cost/total)}
}

// saving says what clearing has saved, or nothing if no request has followed one.
func (l ledger) saving() string {
	tokens, saved, paid := 0, 0.0, 0.0
	for _, entry := range l {
		tokens += entry.Spared
		saved += entry.price.Cost(llm.Usage{CacheRead: entry.Spared})
		paid += entry.price.MissCost(entry.Rewritten)
	}
	switch {
	case tokens == 0:
		return ""
	case saved == 0:
		return fmt.Sprintf("Clearing has spared about %d input tokens.", tokens)
	default:
		const format = "Clearing has spared about %d input tokens, or $%.2f, and cost $%.2f in writing the cache anew."
		return fmt.Sprintf(format, tokens, saved, paid)
	}
}
