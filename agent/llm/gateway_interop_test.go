//go:build interop

package llm_test

import (
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/realtest"
)

// The tiny model calls no tools, so calls come from a scripted server behind the same gateway.
func TestRealGateway(t *testing.T) {
	behind := start(t, llm.APIChat)
	url := realtest.LiteLLM(t, testKey,
		realtest.Route{Name: "tiny", URL: realtest.Llama(t, realWindow)}, realtest.Route{Name: "scripted", URL: behind.server.URL})

	for _, api := range []llm.API{llm.APIChat, llm.APIMessages} {
		t.Run(string(api)+"/llama-server", func(t *testing.T) {
			c := talkTo(t, endpointAt(api, url))
			c.modelID = "tiny"
			if second := converse(c); second.Usage.CacheRead == 0 {
				t.Errorf("the second turn missed the cache: %+v", second.Usage)
			}
			refuseImage(c)
			overflow(c)
		})

		t.Run(string(api)+"/calls", func(t *testing.T) {
			c := talkTo(t, endpointAt(api, url))
			c.modelID = "scripted"
			behind.server.Push(step{Thinking: "Two files.", Text: "Reading.", Calls: reads("a", "b"), Chunk: 3},
				step{Text: "Cut", Finish: "length"})
			first := c.ask()
			equal(t, "calls", callsOf(first), []string{`read{"path":"a"}`, `read{"path":"b"}`})
			equal(t, "streamed", c.shown, map[llm.PartKind]string{llm.PartText: "Reading.", llm.PartReasoning: "Two files."})
			equal(t, "stop", c.ask().Stop, llm.StopLength)
			equal(t, "results", behind.last().ToolResults, []string{`result of {"path":"a"}`, `result of {"path":"b"}`})
		})

		t.Run(string(api)+"/failures", func(t *testing.T) {
			c := talkTo(t, endpointAt(api, url))
			c.modelID = "scripted"
			behind.server.Push(step{Status: 503}, step{Text: "The first, lost answer", Cut: 2}, step{Text: "whole"})
			equal(t, "after an overload and a broken stream", c.ask().Message.Text(), "whole")

			c.modelID = "missing"
			contains(t, c.fail(llm.ErrModel), "--model")
			c.modelID, c.endpoint.Key = "tiny", keyOf("sk-not-the-key")
			contains(t, c.fail(llm.ErrAuth), "set THE_KEY")
		})
	}
}
