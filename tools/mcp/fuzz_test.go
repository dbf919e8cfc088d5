package mcp

import (
	"strings"
	"testing"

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
