package acp

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/mask"
)

const (
	refusal = "n"
	// maxBody is the most that is put to the user. It fits in a line however JSON spells it.
	maxBody = 1 << 20
	// maxButtons is the longest list that is offered as a question's choices.
	maxButtons = 20
)

func (t *thread) canAsk() bool {
	select {
	case <-t.begun:
		return true
	default:
		return false
	}
}

// Ask implements frontend.UI.
func (t *thread) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	if !t.canAsk() {
		// While the configuration loads the one question is that of trust, which is put again at the first prompt.
		if t.loading.Load() {
			t.trustPending.Store(true)
			return event.Answer{Key: refusal}, nil
		}
		return event.Answer{}, event.ErrNobody
	}
	if len(question.Body) > maxBody {
		t.notify(question.Title+": that is too long to show in full, so it cannot be approved here. Use a terminal.", true)
		return event.Answer{}, event.ErrNobody
	}
	asking := question.Call
	if asking == nil {
		// The protocol asks only about calls.
		asking = &event.AskingCall{Call: event.Call{ID: "question_" + rand.Text(), Name: question.Title}}
	}
	request := sdk.RequestPermissionRequest{
		SessionId: t.id,
		ToolCall:  t.showPending(question, *asking),
		Options:   optionsOf(question.Choices),
	}
	t.announce("question", question.Title)
	key, err := t.requestPermission(ctx, request)

	agreed := err == nil && key != refusal
	t.change(func() {
		switch {
		case question.Call == nil:
			status := sdk.ToolCallStatusFailed
			if agreed {
				status = sdk.ToolCallStatusCompleted
			}
			t.show("", asking.Call, callState{status: status})
			delete(t.calls.open, callKey{"", asking.ID})
		case agreed:
			t.show(asking.Agent, asking.Call, callState{status: sdk.ToolCallStatusInProgress})
		}
	})
	return event.Answer{Key: key}, err
}

// requestPermission returns the key of the option that was picked. One that was not offered is a refusal.
func (t *thread) requestPermission(ctx context.Context, request sdk.RequestPermissionRequest) (key string, err error) {
	const method = sdk.ClientMethodSessionRequestPermission
	response, err := sdk.SendRequest[sdk.RequestPermissionResponse](t.editor, ctx, method, request)
	selected := response.Outcome.Selected
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", event.ErrNobody
	case selected == nil:
		return "", t.backOut()
	}
	for _, option := range request.Options {
		if option.OptionId == selected.OptionId {
			return string(option.OptionId), nil
		}
	}
	return refusal, nil
}

// maskDiffs hides the secrets that the diffs among content find in the files. What they add is there to be approved,
// so it shows even if it is shaped like a secret.
func (v *view) maskDiffs(content []sdk.ToolCallContent) {
	for _, item := range content {
		diff := item.Diff
		if diff == nil {
			continue
		}
		diff.NewText = mask.ShowAdded(orZero(diff.OldText), diff.NewText, v.mask(diff.NewText))
		if diff.OldText != nil {
			diff.OldText = new(v.mask(*diff.OldText))
		}
	}
}

// showPending shows the call as waiting, and returns it with all that is to be decided.
func (v *view) showPending(question event.Question, asking event.AskingCall) (pending sdk.ToolCallUpdate) {
	now := callState{status: sdk.ToolCallStatusPending}
	switch {
	case question.Body == "":
	case question.Format == event.Diff:
		now.content, now.locations = diffContent(question.Body, question.Call == nil, v.locator(asking.Writes))
		// A question without a call is about code that is to be trusted, which must show whole.
		if question.Call != nil {
			v.maskDiffs(now.content)
		}
	case question.Format == event.Markdown:
		now.content = append(now.content, markdown(question.Body))
	default:
		now.content = append(now.content, markdown(fenced("", render.Exact(question.Body))))
	}
	if question.Reason != "" {
		now.content = append(now.content, markdown(plain("Why: "+question.Reason)))
	}
	// The call's own title may be cut short, and lacks what the question adds, such as "outside the sandbox".
	if question.Title != asking.Name && question.Title != titleOf(asking.Call) {
		now.content = slices.Insert(now.content, 0, markdown(plain(render.Exact(question.Title))))
	}
	// Some clients approve every read unseen, but the gate asks only about those that need a look, such as a secret's.
	kind := v.kindOf(asking.Name)
	if kind == sdk.ToolKindRead || kind == sdk.ToolKindSearch {
		kind = sdk.ToolKindOther
	}
	v.change(func() {
		c := v.calls.get(asking.Agent, asking.ID)
		if asking.Args != "" {
			c.setArgs(asking.Args)
		}
		v.show(asking.Agent, asking.Call, now)
		// Some clients decide from the request alone.
		pending = sdk.ToolCallUpdate{
			ToolCallId: c.id,
			Title:      sdk.PatchSet(c.title),
			Kind:       sdk.PatchSet(kind),
			Content:    patchList(now.content),
			Locations:  patchList(now.locations),
		}
		if c.args != nil {
			pending.RawInput = sdk.PatchSet(c.args)
		}
	})
	return pending
}

// optionsOf leaves out what needs typing, for which the protocol has no room.
func optionsOf(choices []event.Choice) []sdk.PermissionOption {
	var options []sdk.PermissionOption
	for _, choice := range choices {
		option := sdk.PermissionOption{
			OptionId: sdk.PermissionOptionId(choice.Key),
			Name:     render.Exact(choice.Label),
			Kind:     sdk.PermissionOptionKindAllowOnce,
		}
		if choice.TakesText {
			option.Name = render.Exact(choice.Short())
		}
		switch {
		case choice.Edits:
			continue
		case choice.Key == refusal:
			option.Kind = sdk.PermissionOptionKindRejectOnce
		case choice.Lasts:
			option.Kind = sdk.PermissionOptionKindAllowAlways
		}
		options = append(options, option)
	}
	return options
}

// Pick implements frontend.UI.
func (t *thread) Pick(ctx context.Context, title string, items []string) (int, error) {
	if !t.canAsk() {
		return 0, event.ErrNobody
	}
	if len(items) > maxButtons {
		item, err := t.askByForm(ctx, title, items)
		if picked := slices.Index(items, item); picked >= 0 || err != nil {
			return picked, err
		}
		return 0, t.backOut()
	}
	question := event.Question{Title: title}
	for i, item := range items {
		question.Choices = append(question.Choices, event.Choice{Key: strconv.Itoa(i), Label: item})
	}
	question.Choices = append(question.Choices, event.Choice{Key: refusal, Label: "none of these"})
	answer, err := t.Ask(ctx, question)
	switch {
	case err != nil:
		return 0, err
	case answer.Key == refusal:
		return 0, t.backOut()
	default:
		return strconv.Atoi(answer.Key)
	}
}

// backOut stops the job, as Esc does at a terminal's question.
func (t *thread) backOut() error {
	t.interrupt(context.Canceled)
	return context.Canceled
}

// Input implements frontend.UI.
func (t *thread) Input(ctx context.Context, prompt string) (string, error) {
	return t.askByForm(ctx, prompt, nil)
}

// askByForm asks by a form with one field, which takes any text unless there are choices.
func (t *thread) askByForm(ctx context.Context, prompt string, choices []string) (string, error) {
	if !t.client.hasForms || !t.canAsk() {
		return "", event.ErrNobody
	}
	const field = "answer"
	t.flush()
	t.announce("question", prompt)
	request := sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Session: &sdk.ElicitationSessionScope{SessionId: t.id},
		Message: strings.TrimSpace(prompt),
		RequestedSchema: sdk.ElicitationSchema{
			Type:     sdk.ElicitationSchemaTypeObject,
			Required: []string{field},
			Properties: map[string]sdk.ElicitationPropertySchema{
				field: {String: &sdk.ElicitationPropertySchemaString{Enum: choices}},
			},
		},
	}}
	const method = sdk.ClientMethodElicitationCreate
	response, err := sdk.SendRequest[sdk.CreateElicitationResponse](t.editor, ctx, method, request)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", event.ErrNobody
	case response.Accept == nil:
		return "", t.backOut()
	}
	answer, given := response.Accept.Content[field]
	if given && answer.String == nil {
		return "", event.ErrNobody
	}
	return string(orZero(answer.String)), nil
}

// Secret implements frontend.UI. The protocol forbids asking for one in a form.
func (*thread) Secret(context.Context, string) (string, error) { return "", event.ErrNobody }
