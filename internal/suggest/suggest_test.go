package suggest_test

import (
	"testing"

	"agentrc/internal/suggest"
)

func TestUnknown(t *testing.T) {
	known := []string{"model", "mode", "max_steps", "before_tool_use"}
	for name, hint := range map[string]string{
		"modle":       `did you mean "model"?`,
		"modell":      `did you mean "model"?`,
		"MAX_STEPS":   `did you mean "max_steps"?`,
		"max-step":    `did you mean "max_steps"?`,
		"before_tool": `did you mean "before_tool_use"?`,
		"colour":      `choose from before_tool_use, max_steps, mode, model`,
	} {
		if got, want := suggest.Unknown("key", name, known).Error(), `unknown key "`+name+`"; `+hint; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
