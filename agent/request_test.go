package agent_test

import (
	"strings"
	"testing"

	kit "agentrc/agent/agenttest"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/internal/testkit"
)

var (
	refused  = kit.Failure(llm.ErrRequest)
	overflow = kit.Failure(llm.ErrOverflow)
	// nearlyFull leaves less than a fifth of the window.
	nearlyFull = done.Using(llm.Usage{Input: 120_000})
	summary    = kit.Text("the summary")
)

func TestAProviderErrorFailsTheTurnAndKeepsTheMessage(t *testing.T) {
	var spy kit.Spy
	r := kit.New(t, kit.Hooked(spy.On(hook.ProviderError)))
	kit.Ended(t, r.Say("the task", kit.Failure(llm.ErrAuth)), event.Failed, "scripted auth")
	kit.Contains(t, string(spy.Seen[0].Details), `"kind":"auth"`, `"retrying":false`)
	r.Say("again", done)
	kit.Contains(t, r.Model.Last().Text(), "the task")
}

func TestAFallbackAnswersForTheRestOfTheTurn(t *testing.T) {
	r := kit.New(t, setting("fallback", []string{"other/spare"}))
	kit.Ended(t, r.Say("go", kit.Failure(llm.ErrQuota), list, done), event.Done)
	r.Say("again", done)
	var models []string
	for _, request := range r.Model.Requests() {
		models = append(models, request.Model)
	}
	kit.Equal(t, strings.Join(models, " "), "main spare spare main")
	kit.Equal(t, kit.Shown[event.Retry](r)[0].Next, "other/spare")
}

func TestARefusedMessageIsTakenOutOfTheConversation(t *testing.T) {
	for stop, reply := range map[event.Stop]kit.Reply{
		event.Failed:  refused,
		event.Refused: kit.Calls().Stopped(llm.StopRefusal),
	} {
		r := kit.New(t, kit.Options{})
		outcome := r.Say("bad words", reply)
		kit.Ended(t, outcome, stop, "taken out")
		kit.Equal(t, outcome.Withdrawn, "bad words")
		r.Say("good words", done)
		kit.Lacks(t, r.Model.Last().Text(), "bad words")
	}
}

func TestARefusalMidwayDoesNotStay(t *testing.T) {
	r := kit.New(t, kit.Options{}.With(kit.Fixed("fetch", "poison")))
	outcome := r.Say("go", kit.Calls(kit.Use("fetch", `{}`)), kit.Text("half a").Stopped(llm.StopRefusal))
	kit.Ended(t, outcome, event.Refused, "taken out")
	kit.Equal(t, outcome.Answer, "")
	r.Reopen()
	r.Say("more", done)
	kit.Lacks(t, r.Model.Last().Text(), "poison")
	kit.Lacks(t, r.Model.Last().Text(), "half a")
	kit.Contains(t, r.Model.Last().Text(), "go", "the provider refused its result")
}

func TestAnEarlierMessageIsBlamedAtTheSecondRefusal(t *testing.T) {
	r := kit.New(t, kit.Options{})
	refuses := kit.Text("no").Stopped(llm.StopRefusal)
	r.Say("poison", kit.Failure(llm.ErrAuth))
	r.Say("hello", refuses)
	r.Say("hello", refuses)
	kit.Contains(t, r.Model.Last().Text(), "poison")
	r.Say("hello", done)
	kit.Lacks(t, r.Model.Last().Text(), "poison")
}

func TestAContentFilterEndsTheTurnAsARefusal(t *testing.T) {
	r := kit.New(t, kit.Options{})
	kit.Ended(t, r.Say("bad words", kit.Failure(llm.ErrRefused)), event.Refused, "taken out")
}

func TestAnUnexplainedRefusalOfALongConversationCompactsOnce(t *testing.T) {
	r := kit.New(t, kit.Options{})
	window := r.Window()
	r.Say("first", done.Using(llm.Usage{Input: window * 7 / 10}))
	kit.Ended(t, r.Say("second", refused, summary, done), event.Done)
	kit.Equal(t, len(kit.Logged[event.Compacted](r)), 1)
	kit.Equal(t, r.Window(), window)
}

func TestRefusedResultsAreWithheldFromLaterRequests(t *testing.T) {
	r := kit.New(t, kit.Options{}.With(kit.Fixed("fetch", "poison")))
	kit.Ended(t, r.Say("go", kit.Calls(kit.Use("fetch", `{}`)), refused), event.Failed)
	kit.Ended(t, r.Say("go on", refused, done), event.Done)
	r.Reopen()
	r.Say("more", done)
	kit.Lacks(t, r.Model.Last().Text(), "poison")
	kit.Contains(t, r.Model.Last().Text(), "the provider refused its result")
}

func TestARefusedEarlierMessageIsWithheld(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("poison", kit.Failure(llm.ErrAuth))
	kit.Ended(t, r.Say("hello", refused, done), event.Done)
	kit.Lacks(t, r.Model.Last().Text(), "poison")
}

func TestAnotherFailureDuringRecoveryWithdrawsNothing(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("first", kit.Failure(llm.ErrAuth))
	outcome := r.Say("second", refused, kit.Failure(llm.ErrTransient))
	kit.Ended(t, outcome, event.Failed, "scripted transient")
	kit.Equal(t, outcome.Withdrawn, "")
	kit.Equal(t, len(kit.Logged[event.Withheld](r)), 0)
}

func TestANearlyFullWindowIsCompactedBeforeTheRequest(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("first", nearlyFull)
	kit.Ended(t, r.Say("second", summary, done), event.Done)
	kit.Contains(t, r.Model.Last().Text(), "the summary", "second")
}

func TestAutoCompactCanBeTurnedOff(t *testing.T) {
	r := kit.New(t, setting("auto_compact", false))
	r.Say("first", nearlyFull)
	r.Say("second", done)
	kit.Equal(t, len(kit.Logged[event.Compacted](r)), 0)
}

func TestAnOverflowCompactsAndLowersTheWindow(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("first", done.Using(llm.Usage{Input: 60_000}))
	kit.Ended(t, r.Say("second", overflow, summary, done), event.Done)
	kit.Equal(t, r.Window() < 60_000, true)
}

func TestAMessageThatCannotFitIsWithdrawnWithNoCompaction(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("first", done)
	kit.Ended(t, r.Say(strings.Repeat("word ", 20_000), overflow), event.Failed, "taken out")
	kit.Equal(t, len(kit.Logged[event.Compacted](r)), 0)
}

func TestAnOverflowBlamesInstructionsThatFillTheWindow(t *testing.T) {
	r := kit.New(t, kit.Options{Prompts: []config.SystemPrompt{{Text: strings.Repeat("rule ", 10_000)}}})
	kit.Ended(t, r.Say("go", overflow), event.Failed, "the tool list alone take")
}

func TestBeforeCompactCanSupplyTheSummary(t *testing.T) {
	r := kit.New(t, kit.Hooked(kit.Always(hook.BeforeCompact, hook.Result{Rewrite: new("from the hook")})))
	r.Say("first", nearlyFull)
	r.Say("second", done)
	kit.Contains(t, r.Model.Last().Text(), "from the hook")
}

func TestBeforeCompactCanWithholdTheMessages(t *testing.T) {
	r := kit.New(t, kit.Hooked(kit.Always(hook.BeforeCompact, hook.Result{Deny: true})))
	r.Say("first", nearlyFull)
	kit.Ended(t, r.Say("second"), event.Failed, "withheld")
}

func TestBeforeRequestRewritesTheRequestButNotTheLog(t *testing.T) {
	rewrite := `{"model":"other/small","system":"short","tools":[],
		"messages":[{"role":"user","parts":[{"kind":"text","text":"swapped"}]}]}`
	r := kit.New(t, kit.Hooked(kit.Always(hook.BeforeRequest, hook.Result{Rewrite: &rewrite})))
	r.Say("original", done)
	request := r.Model.Last()
	kit.Equal(t, request.Model, "small")
	kit.Equal(t, request.System, "short")
	kit.Equal(t, request.Text(), "swapped")
	kit.Equal(t, len(request.Tools), 0)
	kit.Equal(t, kit.Logged[event.Prompt](r)[0].Text, "original")
}

func TestARequiredBeforeRequestHookThatFailsWithholdsTheRequest(t *testing.T) {
	handler := kit.Always(hook.BeforeRequest, hook.Result{Rewrite: new(`{"modle":"x"}`)})
	handler.Required = true
	kit.Ended(t, kit.New(t, kit.Hooked(handler)).Say("go"), event.Failed, "the request is withheld", "modle")
}

func TestACompletionLogsOnlyItsCost(t *testing.T) {
	r := kit.New(t, kit.Options{})
	text, err := r.Complete("other/small", "judge "+kit.Secret, kit.Text(" yes "))
	testkit.Must(t, err)
	kit.Equal(t, text, "yes")
	kit.Equal(t, r.Model.Last().Model, "small")
	kit.Lacks(t, r.Model.Last().Text(), kit.Secret)
	kit.Equal(t, len(kit.Logged[event.Spent](r)), 1)
	kit.Equal(t, len(kit.Logged[event.Reply](r)), 0)
	_, err = r.Complete("", "judge", done.Stopped(llm.StopLength))
	kit.Fails(t, err, "cut off")
}
