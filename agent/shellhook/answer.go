package shellhook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/hook"
	"agentrc/internal/proc"
)

// Exit statuses that mean something.
const (
	statusBlock         = 2
	statusNotExecutable = 126
	statusNotFound      = 127
	statusSignal        = 128 // plus the signal's number
	maxSignal           = 64
)

// answer is what a script said, by its status and its output together.
type answer struct {
	objects, asks, approves, halts bool
	reason, haltReason             string
	// context is for the model, and notice for the user.
	context, notice string
	// input and result are replacements.
	input  arguments
	result *string
}

// output is the JSON that a script may print.
type output struct {
	Continue      *bool  `json:"continue"`
	StopReason    string `json:"stopReason"`
	SystemMessage string `json:"systemMessage"`
	Decision      string `json:"decision"`
	Reason        string `json:"reason"`
	Specific      struct {
		PermissionDecision       string           `json:"permissionDecision"`
		PermissionDecisionReason string           `json:"permissionDecisionReason"`
		UpdatedInput             arguments        `json:"updatedInput"`
		AdditionalContext        string           `json:"additionalContext"`
		UpdatedToolOutput        *json.RawMessage `json:"updatedToolOutput"`
		UpdatedMCPToolOutput     *json.RawMessage `json:"updatedMCPToolOutput"`
		Decision                 struct {
			Behavior     string    `json:"behavior"`
			Message      string    `json:"message"`
			Interrupt    bool      `json:"interrupt"`
			UpdatedInput arguments `json:"updatedInput"`
		} `json:"decision"`
	} `json:"hookSpecificOutput"`
}

// read makes sense of a finished run. Its error is a failure of the hook.
func (h runner) read(status int, stdout *proc.Head, stderr string) (answer, error) {
	failure := func(what string) error { return errors.New(strings.TrimSuffix(what+": "+stderr, ": ")) }
	exited := failure(fmt.Sprintf("it exited with status %d", status))
	switch {
	case status == statusNotExecutable || status == statusNotFound:
		return answer{}, failure("it could not start")
	case status > statusSignal && status <= statusSignal+maxSignal:
		return answer{}, failure(fmt.Sprintf("it was killed by signal %d", status-statusSignal))
	// Python exits with 2 for a missing script. That is a broken hook, not a refusal for the model to act on.
	case status == statusBlock && h.event == stop && stdout.String() == "" && strings.Contains(stderr, "can't open file"):
		return answer{}, failure("it could not start")
	case status != 0 && status != statusBlock && h.onFailure == "block":
		return answer{}, exited
	}
	said, err := h.readOutput(stdout, status == 0)
	said.approves = said.approves && status == 0
	switch {
	case status == statusBlock:
		if !said.objects || said.reason == "" {
			said.objects, said.reason = true, cmp.Or(stderr, said.reason)
		}
		return said, nil
	case status != 0 && !said.objects:
		said.notice = joinLines(said.notice, h.remark(exited.Error()))
	}
	return said, err
}

func (h runner) readOutput(stdout *proc.Head, succeeded bool) (answer, error) {
	printed := bytes.TrimSpace([]byte(strings.TrimPrefix(stdout.String(), "\uFEFF")))
	opens := bytes.HasPrefix(printed, []byte("{"))
	if opens && stdout.Cut() {
		return answer{}, fmt.Errorf("it printed more than %d MB of JSON", maxOutput>>20)
	}
	if !opens || !bytes.HasSuffix(printed, []byte("}")) {
		if succeeded && (h.event == userPromptSubmit || h.event == sessionStart) {
			return answer{context: h.clean(string(printed))}, nil
		}
		return answer{}, nil
	}
	var out output
	err := json.Unmarshal(printed, &out)
	if err == nil {
		return h.answerIn(out), nil
	}
	err = fmt.Errorf("its JSON cannot be read: %w", err)
	// A guard that pastes the command into its refusal prints broken JSON if the command holds a ".
	decides := slices.ContainsFunc([]string{`"deny"`, `"block"`, `"ask"`}, func(word string) bool {
		return bytes.Contains(printed, []byte(word))
	})
	if decides || h.onFailure == "block" {
		return answer{}, err
	}
	return answer{notice: h.remark(err.Error())}, nil
}

func (h runner) answerIn(out output) answer {
	specific, request := out.Specific, out.Specific.Decision
	said := answer{
		halts:      out.Continue != nil && !*out.Continue || request.Interrupt && request.Behavior == "deny",
		haltReason: h.clean(out.StopReason),
		reason:     h.clean(cmp.Or(specific.PermissionDecisionReason, request.Message, out.Reason)),
		context:    h.clean(specific.AdditionalContext),
		notice:     h.clean(out.SystemMessage),
		input:      specific.UpdatedInput,
	}
	if request.UpdatedInput != nil {
		said.input = request.UpdatedInput
	}
	if raw := cmp.Or(specific.UpdatedToolOutput, specific.UpdatedMCPToolOutput); raw != nil {
		said.result = new(resultIn(*raw))
	}
	// A refusal counts in any of the three places, but approval only where Claude Code takes it.
	for _, decision := range []string{out.Decision, specific.PermissionDecision, request.Behavior} {
		switch decision {
		case "block", "deny", "defer":
			said.objects = true
		case "ask":
			said.asks = true
		case "", "allow", "approve":
		default:
			problem := fmt.Sprintf("its decision %q is none of allow, ask, deny and block", h.clean(decision))
			said.notice = joinLines(said.notice, h.remark(problem))
		}
	}
	said.approves = h.event == preToolUse && (out.Decision == "approve" || specific.PermissionDecision == "allow") ||
		h.event == permissionRequest && request.Behavior == "allow"
	return said
}

// hookResult turns an answer into what it means at the hook's event.
func (h runner) hookResult(said answer) hook.Result {
	hookResult := hook.Result{Prompt: said.context, Notice: said.notice}
	objection := ""
	if said.objects {
		reason := cmp.Or(said.reason, "this is not acceptable (it gave no reason)")
		objection = fmt.Sprintf("The %s hook at %s says: %s", h.event, h.source, reason)
	}
	if said.halts {
		hookResult.Reason = cmp.Or(said.haltReason, said.reason, "it said not to continue")
	}
	ours := h.event.agentEvent()
	switch {
	case ours.CanDeny():
		hookResult.Deny, hookResult.Halt = said.objects || said.halts, said.halts
		hookResult.Confirm = said.asks && !hookResult.Deny && h.event == preToolUse
		hookResult.Approve = said.approves && !hookResult.Deny && !said.asks
		hookResult.Reason = cmp.Or(hookResult.Reason, said.reason)
	case ours == hook.AfterToolUse:
		// The call has run, so its result stays and an objection is only feedback.
		hookResult.Prompt, hookResult.Halt = joinLines(objection, said.context), said.halts
		if h.event == postToolUse {
			hookResult.Rewrite = said.result
		}
	case said.halts:
		// There is no turn left to halt.
		hookResult = hook.Result{Notice: joinLines(said.notice, said.haltReason)}
	case h.event == stop:
		hookResult.Prompt = joinLines(objection, said.context)
	default:
		hookResult.Notice = joinLines(said.notice, objection)
		if h.event != sessionStart {
			hookResult.Prompt = ""
		}
	}
	return hookResult
}

func (h runner) rewriteCall(hookResult *hook.Result, args string) {
	if h.event == preToolUse {
		hookResult.Rewrite = &args
	} else if hookResult.Approve {
		// The hook approved the changed call, but the change is not applied here.
		hookResult.Approve = false
		remark := h.remark("only a PreToolUse hook can change a call, so its approval does not count")
		hookResult.Notice = joinLines(hookResult.Notice, remark)
	}
}

func (h runner) remark(text string) string {
	return fmt.Sprintf("%s: %s hook: %s", h.source, h.event, text)
}

func joinLines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
