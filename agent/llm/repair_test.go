package llm_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
)

// sketch writes a history on one line.
func sketch(history []llm.Message) string {
	var messages []string
	for _, message := range history {
		var parts []string
		for _, part := range message.Parts {
			parts = append(parts, strings.Join(strings.Fields(fmt.Sprintln(part.ID, part.Name, part.Args, part.MediaType, part.Text)), " "))
		}
		messages = append(messages, string(message.Role[0])+": "+strings.Join(parts, ", "))
	}
	return strings.Join(messages, " | ")
}

func TestRepair(t *testing.T) {
	type history = []llm.Message
	const unknown = "This call has no recorded result, so its outcome is unknown."
	hi, a, b := user(text("hi")), call("a", "f", "{}"), call("b", "f", "{}")
	for name, test := range map[string]struct {
		history history
		want    string
	}{
		"empty":           {nil, "u: Continue."},
		"assistant only":  {history{assistant(text("x")), assistant(text("y"))}, "u: Continue. | a: x | u: Continue. | a: y | u: Continue."},
		"empty replies":   {history{hi, assistant(), assistant(text(" ")), user(text("")), hi}, "u: hi, hi"},
		"no result":       {history{hi, assistant(a), hi}, "u: hi | a: a f {} | u: a f " + unknown + ", hi"},
		"results reorder": {history{hi, assistant(a, b), user(result("b", "B")), hi, user(result("a", ""))}, "u: hi | a: a f {}, b f {} | u: a f (no output), b f B, hi"},
		"orphans": {history{user(result("a", "early"), image(png)), hi, assistant(a), user(result("a", "A"), result("a", "twice"))},
			"u: hi | a: a f {} | u: a f A"},
		"ids": {history{hi, assistant(a, a, call("f:0", "f", "{}")), user(result("a", "1"), result("a", "2"), result("f:0", "3"))},
			"u: hi | a: a f {}, call00001 f {}, call00002 f {} | u: a f 1, call00001 f 2, call00002 f 3"},
		"names and arguments": {history{hi, assistant(call("a", "é.f", "[1]"), call("b", "", `{"s":"\ud83d \ud83d\ude00 \\ud83d"}`)), user(result("a", "1"), result("b", "2"))},
			`u: hi | a: a __f {}, b unnamed {"s":"\ufffd \ud83d\ude00 \\ud83d"} | u: a __f 1, b unnamed 2`},
		"bad bytes": {history{user(text("a\xff\xfeb"))}, "u: a\ufffd\ufffdb"},
		"images": {history{user(image(png), image(png+strings.Repeat("x", 4<<20)))},
			"u: image/png, [An image was left out: it is larger than 3.75 MiB.]"},
	} {
		equal(t, name, sketch(llm.Repair(llm.Request{Messages: test.history}, "p/m").Messages), test.want)
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomText(r *rand.Rand) string {
	return pick(r, "", " \n", "plain", "<a & b>", "bad \xff\xfe bytes", "nul \x00 \u2028", `"messages":null,`, "[")
}

func randomID(r *rand.Rand) string {
	return pick(r, "", "a", "b", "call00001", "functions.read:0", strings.Repeat("x", 70))
}

// randomMessage is anything that a damaged log or a hook might hold.
func randomMessage(r *rand.Rand, authors []string) llm.Message {
	message := llm.Message{Role: pick(r, llm.User, llm.Assistant, llm.Assistant, "system"), Author: pick(r, authors...)}
	for range r.IntN(4) {
		message.Parts = append(message.Parts, pick(r,
			text(randomText(r)),
			image(pick(r, png, "", "junk")),
			result(randomID(r), randomText(r)),
			call(randomID(r), pick(r, "read", "", "a b", strings.Repeat("n", 80)), pick(r, "{}", "", "null", `{"a":`, "{\"a\":\"\xff\"}", `{"a":"\udc00"}`, " {\n} ")),
			llm.Part{Kind: llm.PartReasoning, Text: randomText(r), Opaque: pick(r, nil, []byte(`{"other":1}`), []byte("7"))},
			llm.Part{Kind: "video"}))
	}
	return message
}

func randomStep(r *rand.Rand) step {
	return step{
		Text: pick(r, "", " ", "Some text."), Thinking: pick(r, "", "A <thought>."), Finish: pick(r, "", "", "", "length", "refusal"),
		Calls:  pick(r, nil, reads("a"), reads("a", "b"), []llmtest.Call{{Name: "bad name", Args: "{"}}),
		Quirks: pick(r, nil, []string{llmtest.NoID}, []string{llmtest.Redacted, llmtest.ReasoningDetails, llmtest.ExtraContent}),
	}
}

// A log grows by real replies from models picked at random, results that may be
// missing, and junk. Each request must be valid and extend that model's last,
// and the log must stay valid wherever it is cut.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	server := llmtest.Start()
	defer server.Close()
	var models []llm.Model
	var authors []string
	for _, c := range []struct {
		api         llm.API
		name, model string
	}{
		{llm.APIChat, "", ""}, {llm.APIResponses, "", ""}, {llm.APIMessages, "", ""}, {llm.APIOllama, "", ""},
		{llm.APIChat, "openrouter", "anthropic/claude"}, {llm.APIChat, "google", "gemini-3"}, {llm.APIMessages, "", "other"},
		{llm.APIGemini, "", "gemini-3"}, {llm.APIGemini, "", "gemini-2.5-pro"},
	} {
		talk := talkTo(t, endpointAt(c.api, server.URL))
		talk.endpoint.Name, talk.modelID = cmp.Or(c.name, talk.endpoint.Name), c.model
		models = append(models, talk.model())
		authors = append(authors, talk.model().Name())
	}

	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		send := func(model llm.Model, log []llm.Message) (llm.Response, *llmtest.Request) {
			before := fmt.Sprint(log)
			server.Push(randomStep(r))
			response, err := llm.Retry{Attempts: 1}.Complete(t.Context(), []llm.Model{model}, llm.Request{Messages: log}, llm.Watcher{})
			requests := server.Requests()
			if err != nil || len(server.Violations()) > 0 || before != fmt.Sprint(log) {
				t.Fatalf("seed %d, %s: %v %q, or the log changed:\n%s", seed, model.Name(), err, server.Violations(), requests[len(requests)-1].Body)
			}
			return response, requests[len(requests)-1]
		}

		var log []llm.Message
		previous := map[string]*llmtest.Request{}
		cast := []llm.Model{pick(r, models...), pick(r, models...)}
		for range 10 {
			for range r.IntN(3) {
				log = append(log, randomMessage(r, authors))
			}
			if r.IntN(4) == 0 {
				log = throughLog(t, log)
			}
			model := pick(r, cast...)
			response, request := send(model, log)
			if last := previous[model.Name()]; last != nil && !request.Extends(last) {
				t.Fatalf("seed %d: a prefix break between\n%s\nand\n%s", seed, last.Body, request.Body)
			}
			previous[model.Name()] = request
			log = append(log, response.Message)
			calls := response.Message.Calls()
			for _, call := range calls[:r.IntN(len(calls)+1)] {
				log = append(log, user(result(call.ID, randomText(r)), pick(r, text(""), image(png))))
			}
		}
		for _, model := range models {
			from := r.IntN(len(log))
			send(model, log[from:from+r.IntN(len(log)-from+1)])
		}
	}
}
