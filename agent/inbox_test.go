package agent_test

import (
	"errors"
	"slices"
	"testing"

	"agentrc/agent"
	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/tools"
)

func TestAMessageSentDuringATurnSteersIt(t *testing.T) {
	r := kit.New(t, kit.Options{})
	steer := func() { r.Send(agent.Message{Text: "also this"}) }
	kit.Equal(t, r.Say("go", kit.Text("first").Meanwhile(steer), done).Answer, "done")
	kit.Contains(t, r.Model.Last().Text(), "also this")
	prompts := kit.Logged[event.Prompt](r)
	kit.Equal(t, prompts[0].Steers, false)
	kit.Equal(t, prompts[1].Steers, true)
}

func TestAMessageThatALimitKeepsFromTheModelStaysQueued(t *testing.T) {
	r := kit.New(t, setting("max_steps", 1))
	kit.Ended(t, r.Say("go", list.Meanwhile(func() { r.Send(agent.Message{Text: "late"}) })), event.Limited)
	kit.Equal(t, r.HasPending(), true)
}

func TestPromptHooksRewriteInOrderAndAddNotes(t *testing.T) {
	add := func(word string) hook.Hook {
		return kit.Hook(hook.UserPromptSubmit, func(input hook.Input) hook.Result {
			return hook.Result{Rewrite: new(input.Text + word), Prompt: "note" + word, Notice: "notice" + word}
		})
	}
	r := kit.New(t, kit.Hooked(add(" one"), add(" two")))
	r.Say("go", done)
	kit.Contains(t, r.Model.Last().Text(), "go one two", "note one", "note two")
	kit.Equal(t, r.Notices(), "notice one\nnotice two")
}

func TestAPromptHookThatDeniesOrFailsVetoesTheMessage(t *testing.T) {
	for _, handler := range []hook.Hook{
		kit.Always(hook.UserPromptSubmit, hook.Result{Deny: true, Reason: "not that"}),
		kit.Failing(hook.UserPromptSubmit, errors.New("not that")),
	} {
		r := kit.New(t, kit.Hooked(handler))
		kit.Ended(t, r.Say("go"), event.Vetoed, "not that", kit.HookSource)
		kit.Equal(t, len(kit.Logged[event.Prompt](r)), 0)
	}
}

func TestAVetoOfASteeringMessageOnlyWarns(t *testing.T) {
	r := kit.New(t, kit.Hooked(kit.Hook(hook.UserPromptSubmit, func(input hook.Input) hook.Result {
		return hook.Result{Deny: input.Text == "forbidden"}
	})))
	steer := func() { r.Send(agent.Message{Text: "forbidden"}) }
	kit.Ended(t, r.Say("go", list.Meanwhile(steer), done), event.Done)
	kit.Contains(t, r.Notices(), "the message was not sent")
	kit.Lacks(t, r.Model.Last().Text(), "forbidden")
}

func TestAutomaticAndScreenedMessagesSkipThePromptHooks(t *testing.T) {
	r := kit.New(t, kit.Hooked(kit.Always(hook.UserPromptSubmit, hook.Result{Deny: true})))
	for _, message := range []agent.Message{{Text: "a", Automatic: true}, {Text: "b", Screened: true}} {
		r.Send(message)
		kit.Ended(t, r.Run(done), event.Done)
	}
}

func TestNewsBeforeTheUsersMessageIsANote(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Send(agent.Message{Text: "the build ended", Automatic: true})
	r.Say("go", done)
	kit.Equal(t, len(kit.Logged[event.Prompt](r)), 1)
	kit.Contains(t, r.Model.Last().Text(), "the build ended")
}

func TestHooksBeginAtMostFiftyTurnsInARow(t *testing.T) {
	r := kit.New(t, kit.Options{})
	again := agent.Message{Text: "again", FromHook: true}
	for range 50 {
		r.Send(again)
		kit.Ended(t, r.Run(done), event.Done)
	}
	r.Send(again)
	kit.Ended(t, r.Run(), event.Vetoed, "50 turns in a row")
	r.Say("from the user", done)
	r.Send(again)
	kit.Ended(t, r.Run(done), event.Done)
}

func TestAttachedFilesFoldersAndImagesReachTheModel(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	r := kit.New(t, kit.Options{})
	r.Put("sub/inner.txt", "")
	r.Send(agent.Message{
		Text:   "see",
		Attach: []agent.Attachment{{Path: r.Put("a.txt", "apples")}, {Path: r.Path("sub")}},
		Images: []tools.Image{{MediaType: "image/png", Data: []byte(png)}},
	})
	r.Run(done)
	kit.Contains(t, r.Model.Last().Text(), `<attached path="a.txt">`, "apples", "inner.txt")
	isImage := func(part llm.Part) bool { return string(part.Data) == png }
	kit.Equal(t, slices.ContainsFunc(r.Model.Last().Messages[0].Parts, isImage), true)
}

func TestAnAttachmentPassesTheGate(t *testing.T) {
	r := kit.New(t, kit.Hooked(kit.Always(hook.BeforeToolUse, hook.Result{Deny: true})))
	r.Send(agent.Message{Text: "see", Attach: []agent.Attachment{{Path: r.Put("a.txt", "apples")}}})
	r.Run(done)
	kit.Contains(t, r.Model.Last().Text(), "Denied")
	kit.Lacks(t, r.Model.Last().Text(), "apples")
}

func TestASecretInAMessageIsMasked(t *testing.T) {
	r := kit.New(t, kit.Options{})
	r.Say("use "+kit.Secret, done)
	kit.Lacks(t, r.Model.Last().Text(), kit.Secret)
	kit.Lacks(t, kit.Logged[event.Prompt](r)[0].Text, kit.Secret)
}
