package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"agentrc/internal/proc"
)

// A project's file cannot spell a provider's key, not even through another variable's value.
func FuzzVariables(f *testing.F) {
	const key = "sk-0123456789"
	f.Add("Bearer ${A} ${env:B:-b} ${input:x-y:-${OPENAI_API_KEY}} ${workspaceFolder}")
	f.Add("${OPENAI_API_KEY:-x}")
	f.Add("${A:-}{OPENAI_API_KEY} $A ${")
	environ := []string{"OPENAI_API_KEY=" + key, "A=${OPENAI_API_KEY}$"}
	options := Options{Environ: environ, Launcher: proc.NewLauncher(f.TempDir(), environ)}
	f.Cleanup(options.Launcher.Close)
	f.Fuzz(func(t *testing.T, text string) {
		own, project := expansion{options: options}, expansion{options: options}
		whole, expanded := own.text(text, true), project.text(text, false)
		if strings.Contains(expanded, key) && !strings.Contains(text, "sk-") || project.err == nil && expanded != whole {
			t.Fatalf("%q is %q for a project, and %q for the user", text, expanded, whole)
		}
	})
}

// Short messages pass whole, however they are cut into reads, and taking structured content out leaves JSON.
func FuzzMessages(f *testing.F) {
	f.Add([]byte(`{"structuredContent":{"a":[1]},"content":[]}`))
	f.Add([]byte("data: {\"method\":\"ping\"}\r\n\n{"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		got, err := io.ReadAll(&bounded{Reader: iotest.HalfReader(bytes.NewReader(sent))})
		if len(sent) <= maxUnasked && (err != nil || !bytes.Equal(got, sent)) {
			t.Errorf("got %q, %v", got, err)
		}
		if rest, structured := withoutStructured(sent); structured != nil && (!json.Valid(rest) || !json.Valid(structured)) {
			t.Errorf("got %s and %s", rest, structured)
		}
	})
}
