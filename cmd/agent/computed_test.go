package main

import (
	"net/http"
	"testing"

	"agentrc/agent/llm/llmtest"
)

func TestAProviderComputesItsKeyHeadersAndBody(t *testing.T) {
	t.Parallel()
	refused := llmtest.Step{Status: http.StatusUnauthorized, Error: "expired"}
	r := newRig(t, refused, says("ok"), refused, refused)
	r.write("~/.agentrc.lua", `
		local keys, requests = 0, 0
		provider "custom" {
		  api_key = function() keys = keys + (env.SAME and 0 or 1); return "token-number-" .. keys end,
		  headers = function() requests = requests + 1; return { ["X-Count"] = requests } end,
		  body = function(fields) return env.BAD and { messages = {} } or { user = "for " .. type(fields.model) } end,
		}`)
	r.wantText(r.runTo(0, "--model", "m", "-p", "go"), "ok\n")
	r.wantText(r.last().Header.Get("Authorization"), "Bearer token-number-2")
	r.wantIn(string(r.last().Body), `"user":"for string"`)
	if requests := r.model.Requests(); requests[0].Header.Get("X-Count") == r.last().Header.Get("X-Count") {
		t.Error("the headers were computed only once")
	}

	r.env = append(r.env, "SAME=1")
	r.wantIn(r.lastError(exitFailure, "--model", "m", "-p", "go"), "expired")
	r.wantRequests(3)

	r.env = append(r.env, "BAD=1")
	r.wantIn(r.lastError(exitFailure, "--model", "m", "-p", "go"), "the body function failed: it cannot set messages")
	r.wantRequests(3)
}

func TestASubagentHasAnEffortOfItsOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("seen"), says("ok"))
	r.write("~/.agentrc.lua", `skill "s" { run = function()
		return prompt(agent.run("look", { reasoning_effort = "high" }).text)
	end }`)
	r.runTo(0, "-p", "/s")
	r.wantIn(string(r.model.Requests()[0].Body), `"reasoning_effort":"high"`)
	r.wantNotIn(string(r.last().Body), `"reasoning_effort"`)
}
