package llm

import (
	"fmt"
	"slices"
)

// What the model reads where the history has a gap.
const (
	goOnText     = "Continue."
	noResultText = "This call has no recorded result, so its outcome is unknown."
	noOutputText = "(no output)"
)

// Repair returns req with a history that every API accepts, for the model
// named author, and without the kinds of part that it has just refused.
//
// Roles alternate, starting and ending with the user. A user message opens with
// one result for each call before it, in their order. No text is blank. The
// repair of a message depends only on those before it, so that each request
// extends the last. req is not changed.
func Repair(req Request, author string, refused ...PartKind) Request {
	r := repairer{
		out:   make([]Message, 0, len(req.Messages)+2),
		taken: make(map[string]bool, len(req.Messages)/2),
	}
	imagesFrom := acceptedFrom(req.Messages, author, PartImage, refused)
	reasoningFrom := acceptedFrom(req.Messages, author, PartReasoning, refused)
	for i, message := range req.Messages {
		if message.Role == Assistant {
			r.endUserTurn()
			r.addReply(message, message.Author == author && i >= reasoningFrom)
		} else {
			r.addUser(message, i >= imagesFrom)
		}
	}
	r.endUserTurn()
	r.out = append(r.out, Message{Role: User, Parts: r.turn})
	req.Messages = r.out
	req.System, _ = cleanText(req.System)
	req.Tools = cleanTools(req.Tools)
	return req
}

// acceptedFrom returns the index from which author may be sent parts of a kind.
func acceptedFrom(history []Message, author string, kind PartKind, refused []PartKind) int {
	if slices.Contains(refused, kind) {
		return len(history)
	}
	for i, message := range slices.Backward(history) {
		if slices.Contains(message.Refused, kind) && message.Author == author {
			return i
		}
	}
	return 0
}

type repairer struct {
	out   []Message
	taken map[string]bool
	// turn is the user message being gathered. It opens with a slot for the
	// result of each of calls.
	turn  []Part
	calls []openCall
}

type openCall struct {
	loggedID string
	answered bool
}

func (r *repairer) addUser(message Message, images bool) {
	var owner string // the call whose result came last
	orphan := false
	for _, part := range message.Parts {
		switch part.Kind {
		case PartResult:
			owner = r.answer(part)
			orphan = owner == ""
		case PartText:
			owner, orphan = "", false
			if text, ok := cleanText(part.Text); ok {
				r.turn = append(r.turn, TextPart(text))
			}
		case PartImage:
			if orphan {
				continue
			}
			// Chat Completions takes no image in a result, so images follow the results.
			if owner != "" {
				r.turn = append(r.turn, TextPart("Image returned by call "+owner+":"))
			}
			image := cleanImage(part, images)
			image.ID = owner
			r.turn = append(r.turn, image)
		}
	}
}

// answer files a result and returns its call's id, or "" if no call waits for it.
func (r *repairer) answer(result Part) string {
	i := slices.Index(r.calls, openCall{loggedID: result.ID})
	if i < 0 {
		return ""
	}
	text, ok := cleanText(result.Text)
	if !ok {
		text = noOutputText
	}
	r.calls[i].answered = true
	r.turn[i].Text, r.turn[i].Failed = text, result.Failed
	return r.turn[i].ID
}

// endUserTurn fixes the turn as a request would have sent it. After an empty
// reply, more may be added to it.
func (r *repairer) endUserTurn() {
	r.calls = r.calls[:0]
	if len(r.turn) == 0 {
		r.turn = append(r.turn, TextPart(goOnText))
	}
}

// addReply adds an assistant message, unless it says nothing. Its reasoning and
// signatures are kept only if signed is set.
func (r *repairer) addReply(message Message, signed bool) {
	parts := make([]Part, 0, len(message.Parts))
	var results []Part
	said := 0 // APIs refuse reasoning that nothing follows
	for _, part := range message.Parts {
		if part.isInline() {
			continue
		}
		if !signed {
			part.Opaque = nil
		}
		switch part.Kind {
		case PartReasoning:
			if signed {
				part.Text = validUTF8(part.Text)
				parts = append(parts, part)
			}
		case PartText:
			if text, ok := cleanText(part.Text); ok {
				part.Text = text
				parts = append(parts, part)
				said = len(parts)
			}
		case PartCall:
			r.calls = append(r.calls, openCall{loggedID: part.ID})
			part.ID, part.Name, part.Args = r.claimID(part.ID), cleanName(part.Name), cleanArgs(part.Args)
			results = append(results, Part{Kind: PartResult, ID: part.ID, Name: part.Name, Text: noResultText, Failed: true})
			parts = append(parts, part)
			said = len(parts)
		}
	}
	if said > 0 {
		reply := Message{Role: Assistant, Parts: parts[:said], Author: message.Author}
		r.out = append(r.out, Message{Role: User, Parts: r.turn}, reply)
		r.turn = results
	}
}

func (r *repairer) claimID(id string) string {
	for n := len(r.taken); !validName(id, maxIDLength) || r.taken[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	r.taken[id] = true
	return id
}
