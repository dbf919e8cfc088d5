package compact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/session"
	"agentrc/tools"
)

const (
	historyTool = "query_history"
	maxHits     = 10
)

type historyArgs struct {
	Query string `json:"query" jsonschema:"words that the text holds"`
}

// History makes the query_history tool, which reads the log and so finds what was summarised.
func History(a Agent) tools.Tool {
	return tools.New(tools.Spec{
		Name:        historyTool,
		Kind:        tools.KindSearch,
		Description: "Search all of this conversation, also the parts that were summarised.",
	}, func(_ *tools.Env, args historyArgs) (tools.Action, error) {
		query := session.NewQuery(args.Query)
		if len(query) == 0 {
			return tools.Action{}, errors.New("the query is empty")
		}
		return tools.Action{Subject: args.Query, Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
			return search(ctx, a, query)
		}}, nil
	})
}

// search gives the hits with the most of the query's words: the first few and the last few.
func search(ctx context.Context, a Agent, query session.Query) (tools.Result, error) {
	var hits []string
	best, count := 1, 0
	recorder := a.Recorder()
	for ev, readErr := range recorder.Log().Mentioning(query) {
		if err := errors.Join(readErr, ctx.Err()); err != nil {
			return tools.Result{}, err
		}
		if ev.Agent != recorder.Agent {
			continue
		}
		for _, passage := range session.Passages(ev) {
			words, excerpt := query.Match(passage.Text, a.Env().OutputLimit/(maxHits+2))
			if words < best || passage.Tool == historyTool {
				continue
			}
			if words > best {
				best, count, hits = words, 0, nil
			}
			count++
			if len(hits) == maxHits {
				hits = slices.Delete(hits, maxHits/2, maxHits/2+1)
			}
			hits = append(hits, fmt.Sprintf("#%d %s: %s", ev.Seq, passage.Speaker, excerpt))
		}
	}
	if count == 0 {
		return tools.Text("Nothing in this conversation matches."), nil
	}
	if count > len(hits) {
		gap := fmt.Sprintf("[%d more between these; add words to narrow the search]", count-len(hits))
		hits = slices.Insert(hits, maxHits/2, gap)
	}
	return tools.Text(strings.Join(hits, "\n\n")), nil
}
