package llm_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
	"agentrc/agent/session"
	"agentrc/tools"
)

// randomLog writes a log in which a strict server gives the replies.
type randomLog struct {
	*talk
	dice    *rand.Rand
	records []event.Record
	live    session.Conversation
	// previous is the last request, unless the history has been changed since.
	previous *llmtest.Request
	// clearings counts those that changed something.
	clearings int
}

func (l *randomLog) record(record event.Record) {
	l.records = append(l.records, record)
	l.live.Apply(record)
}

func (l *randomLog) words() string {
	return fmt.Sprintf("w%d.", l.dice.Uint32()) + strings.Repeat(" and more", l.dice.IntN(60))
}

func (l *randomLog) reply() {
	reply := step{Text: pick(l.dice, "", l.words()), Thinking: pick(l.dice, "", l.words()), Chunk: 1000}
	for range pick(l.dice, 0, 1, 1, 1, 3) {
		reply.Calls = append(reply.Calls, llmtest.Call{Name: "read", Args: object{"path": "a", "more": l.words()}})
	}
	if len(reply.Calls) == 0 {
		reply.Text = l.words()
	}
	l.server.Push(reply)
	l.request.Messages = l.live.Messages
	response, err := l.try()
	if err != nil {
		l.t.Fatal(err)
	}
	if l.previous != nil && !l.last().Extends(l.previous) {
		l.t.Fatalf("request %d does not extend the one before", len(l.server.Requests()))
	}
	l.previous = l.last()
	response.Message = throughLog(l.t, response.Message)
	l.record(event.Reply{Response: response})
	for _, open := range l.live.OpenCalls() {
		l.answer(open.Call)
	}
	if len(reply.Calls) == 0 {
		l.record(event.Prompt{Text: l.words()})
	}
}

func (l *randomLog) answer(call event.Call) {
	end := event.CallEnd{Call: call, Status: event.Ran, Result: tools.Text(l.words())}
	switch l.dice.IntN(14) {
	case 0:
		return // a damaged line
	case 1:
		l.record(event.Note{Text: l.words()})
	case 2:
		end.Status, end.Result.Failed = event.Declined, true
	case 3:
		end.Result.Pins = map[string]string{"todos": end.Result.Text}
	case 4:
		end.Result.Images = []tools.Image{{MediaType: "image/png", Data: []byte(png)}}
	case 5:
		l.record(event.Began{Title: "a turn that begins within a step"})
	}
	l.record(end)
}

// clear takes any span, even one that is out of range.
func (l *randomLog) clear() {
	before, size := l.live.Messages, len(l.live.Messages)
	record := event.Cleared{Kept: l.dice.IntN(size/2+2) - 1, Span: l.dice.IntN(2*size+2) - 1}
	l.record(record)
	after := l.live.Messages
	if session.Bytes(after...) < session.Bytes(before...) {
		l.previous = nil
		l.clearings++
	}
	for _, message := range before {
		if said := message.Text(); !slices.ContainsFunc(after, func(m llm.Message) bool { return strings.Contains(m.Text(), said) }) {
			l.t.Fatalf("%+v lost the words %q", record, said)
		}
	}
	kept := min(max(0, record.Kept), size)
	equal(l.t, "the last messages", after[len(after)-kept:], before[size-kept:])
}

func (l *randomLog) change() {
	switch l.dice.IntN(5) {
	case 0:
		l.record(event.Compacted{Summary: l.words(), Kept: l.dice.IntN(len(l.live.Messages))})
	case 1:
		l.record(event.Withheld{Exchange: true})
	default:
		l.record(event.Undone{Turns: 1 + l.dice.IntN(2)})
		if l.dice.IntN(2) == 0 {
			l.record(event.Redone{})
		}
	}
	l.previous = nil
	l.record(event.Prompt{Text: l.words()})
}

func TestAnyClearingOfAnyLogLeavesValidRequestsThatExtendEachOther(t *testing.T) {
	eachAPI(t, func(t *testing.T, api llm.API) {
		clearings := 0
		for seed := range uint64(12) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				l := &randomLog{talk: start(t, api), dice: rand.New(rand.NewPCG(seed, 0))}
				l.modelID = []string{"m", boundModel, "claude-haiku-4-5", "gpt-5.4"}[seed%4]
				if api == llm.APIGemini {
					l.modelID = "gemini-3-pro"
				}
				l.request.Effort = "high"
				l.record(event.Prompt{Text: l.words()})
				for range 40 {
					switch n := l.dice.IntN(20); {
					case n < 5:
						l.clear()
					case n == 5:
						l.change()
					case n == 6:
						l.record(event.Prompt{Text: l.words(), Steers: true})
					default:
						l.reply()
					}
				}
				var resumed session.Conversation
				for _, record := range l.records {
					resumed.Apply(record)
				}
				equal(t, "resumed", resumed.Messages, l.live.Messages)
				clearings += l.clearings
			})
		}
		if clearings < 24 {
			t.Errorf("only %d clearings changed anything", clearings)
		}
	})
}

func TestTheLastTwoClearingsGetCacheMarks(t *testing.T) {
	t.Parallel()
	for _, api := range []llm.API{llm.APIMessages, llm.APIChat} {
		c := start(t, api)
		c.modelID = "claude-opus-4-8"
		for _, list := range []string{"list1", "list2", "list3"} {
			c.add(llm.Message{Role: llm.User, Parts: []llm.Part{text(list)}, EndsClearing: true}, assistant(text("ok")))
		}
		c.add(user(text("before")), assistant(text("ok")), user(text("last")))
		c.ask()
		for said, want := range map[string]bool{"list1": false, "list2": true, "list3": true, "before": true, "last": true} {
			equal(t, said+" is marked", strings.Contains(string(c.last().Body), `"`+said+`","cache_control"`), want)
		}
	}
}
