package compact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/tools"
)

const maxHits = 10

type historyArgs struct {
	Query string `json:"query,omitempty" jsonschema:"words that the text holds"`
	Call  int    `json:"call,omitempty" jsonschema:"or the number of a cleared call, to get it and its result"`
}

// History makes the query_history tool, which finds what was summarised, and gives back what was cleared.
func History(a Agent) tools.Tool {
	return tools.New(tools.Spec{
		Name:        tools.HistoryTool,
		Kind:        tools.KindSearch,
		Description: "Search all of this conversation, also the parts that were summarised or cleared.",
	}, func(_ *tools.Env, args historyArgs) (tools.Action, error) {
		if args.Call != 0 {
			run := func(context.Context, tools.ExecContext) (tools.Result, error) { return recall(a, args.Call) }
			return tools.Action{Subject: fmt.Sprint("call ", args.Call), Run: run}, nil
		}
		query := session.NewQuery(args.Query)
		if len(query) == 0 {
			return tools.Action{}, errors.New("the query is empty")
		}
		return tools.Action{Subject: args.Query, Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
			return search(ctx, a, query)
		}}, nil
	})
}

// recall gives a cleared call as the model had it. The log would also give a result that the provider refused.
func recall(a Agent, number int) (tools.Result, error) {
	call, answer, found := a.Recorder().Conversation().ClearedCall(number)
	if !found {
		return tools.Result{}, fmt.Errorf("no list of cleared calls has the number %d; search with query instead", number)
	}
	result := tools.Text(fmt.Sprintf("%s %s\nIts result at the time:\n", call.Name, call.Args))
	for _, part := range answer.Parts {
		result.Text += part.Text
		if part.Kind == llm.PartImage {
			result.Images = append(result.Images, tools.Image{MediaType: part.MediaType, Data: part.Data})
		}
	}
	result.Uncapped = len(result.Text) <= recallLimit(a)
	return result, nil
}

// recallLimit leaves room for a result that filled the limit by itself and, unless the window is short of room
// for this reply's results, for long arguments such as a file that the model wrote.
func recallLimit(a Agent) int {
	limit := a.Env().OutputLimit
	if limit < tools.DefaultOutputLimit {
		return 2 * limit
	}
	room := budget{a.Model(), a.Recorder().Conversation().BytesPerToken()}
	return max(2*limit, room.bytes(recallShare))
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
			if words < best || passage.Tool == tools.HistoryTool {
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
