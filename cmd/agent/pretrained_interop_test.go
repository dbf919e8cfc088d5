//go:build interop

package main

import (
	"fmt"
	"strings"
	"testing"

	"agentrc/agent/llm/realtest"
)

// Nothing is scripted here: the model reads our prompt and tools, and chooses the call.
func TestAPretrainedModelsOwnCallChangesAFile(t *testing.T) {
	url, model := realtest.Pretrained(t)
	r := newRig(t)
	r.env = append(r.env, "AGENT_PROVIDER=real")
	// One thread takes minutes to read the first request.
	r.write("~/.agentrc.lua", fmt.Sprintf(`
		provider "real" { api = "ollama", base_url = %q, context_window = 8192 }
		set { stall_timeout = 1800 }`, url))
	r.write("status.txt", "pending\n")

	const prompt = "Replace the whole content of status.txt with the word: done"
	stdout, stderr, status := r.run("--model", model, "--mode", "edit", "--max-steps", "6", "-p", prompt)
	t.Logf("%s%s", stderr, stdout)
	if status != 0 {
		t.Errorf("status %d", status)
	}
	r.wantText(strings.TrimSpace(r.read("status.txt")), "done")
}
