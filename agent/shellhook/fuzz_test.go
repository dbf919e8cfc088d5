package shellhook

import (
	"testing"

	"agentrc/internal/proc"
)

// Whatever a guard prints, status 2 denies, only status 0 approves, and a refusal is never an approval.
func FuzzAnswer(f *testing.F) {
	f.Add(uint8(0), []byte(`{"decision":"approve","continue":false,"stopReason":"a","systemMessage":"b"}`))
	f.Add(uint8(2), []byte(`{"hookSpecificOutput":{"permissionDecision":"allow","updatedInput":{"a":1},"additionalContext":"c"}}`))
	f.Add(uint8(1), []byte("\uFEFF"+`{"hookSpecificOutput":{"decision":{"behavior":"deny","interrupt":true},"updatedToolOutput":[{"type":"text","text":"d"}]}}`))
	launcher := proc.NewLauncher(f.TempDir(), nil)
	f.Cleanup(launcher.Close)
	f.Fuzz(func(t *testing.T, status uint8, printed []byte) {
		for _, e := range []event{preToolUse, permissionRequest, userPromptSubmit, postToolUse, stop} {
			h := runner{handler: handler{event: e}, Options: Options{Launcher: launcher}}
			stdout := &proc.Head{Limit: len(printed)}
			_, _ = stdout.Write(printed)
			said, err := h.read(int(status), stdout, "")
			hookResult := h.hookResult(said)
			switch {
			case status == statusBlock && (err != nil || !hookResult.Deny && e.agentEvent().CanDeny()):
				t.Errorf("%s: status 2 does not deny: %+v, %v", e, hookResult, err)
			case hookResult.Approve && (status != 0 || err != nil || hookResult.Deny || hookResult.Confirm):
				t.Errorf("%s: status %d approves: %+v, %v", e, status, hookResult, err)
			case max(len(said.reason), len(said.context), len(said.haltReason)) > 2*maxText:
				t.Errorf("%s: a text is not cut", e)
			}
		}
	})
}
