package llm

import (
	"fmt"
	"slices"
	"strings"
)

// What the model reads where the history has a gap.
const (
	goOnText     = "Continue."
	noResultText = "This call has no recorded result, so its outcome is unknown."
	noOutputText = "(no output)"
	noReplyText  = "(I have the results.)"
)

// Repair returns req with a history that every API accepts, for the model
// named author, and without the kinds of part that it has just refused.
//
// Roles alternate, starting and ending with the user. A user message opens with
// one result for each call before it, in their order. No text is blank. The
// repair of a message depends only on those before it, so that each request
// extends the last. Reasoning that is bound to a history which has since
// changed, in whatever way, is left out. req is not changed.
func Repair(req Request, author string, refused ...PartKind) Request {
	r := repairer{
		out:   make([]Message, 0, len(req.Messages)+2),
		taken: make(map[string]bool, len(req.Messages)/2),
	}
	req.System, _ = cleanText(req.System)
	req.Tools = cleanTools(req.Tools)
	if BindsReasoning(author) {
		r.prefix = newPrefix(req.System, req.Tools)
	}
	r.bridges = acceptedFrom(req.Messages, author, TextAfterResult, refused) > 0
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
	r.sendUserTurn()
	req.Messages, req.prefix = r.out, r.prefix.String()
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
	// prefix sums out.
	prefix *prefix
	// bridges puts a reply between results and the user's text.
	bridges bool
	// endsClearing is set if a message of the turn does.
	endsClearing bool
}

type openCall struct {
	loggedID string
	answered bool
}

func (r *repairer) addUser(message Message, images bool) {
	var owner string // the call whose result came last
	orphan := false
	r.endsClearing = r.endsClearing || message.EndsClearing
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

func (r *repairer) send(message Message) {
	r.out = append(r.out, message)
	r.prefix.add(message)
}

func (r *repairer) sendUserTurn() {
	turn := Message{Role: User, Parts: r.turn, EndsClearing: r.endsClearing}
	if results, rest := turn.SplitResults(); r.bridges && len(results) > 0 && len(rest) > 0 {
		r.send(Message{Role: User, Parts: results})
		r.send(Message{Role: Assistant, Parts: []Part{TextPart(noReplyText)}})
		turn.Parts = rest
	}
	r.send(turn)
	r.turn, r.endsClearing = nil, false
}

// addReply adds an assistant message, unless it says nothing. Its reasoning,
// signatures and own ids are kept only if signed is set.
func (r *repairer) addReply(message Message, signed bool) {
	said := 0 // APIs refuse reasoning that nothing follows
	for i, part := range message.Parts {
		if says(part) {
			said = i + 1
		}
	}
	if said == 0 {
		return
	}
	r.sendUserTurn()
	reasons := signed && r.prefix.holds(message)
	parts := make([]Part, 0, said)
	for _, part := range message.Parts[:said] {
		keep := says(part) || part.Kind == PartReasoning && reasons && !part.isInline()
		if !signed {
			part.Opaque, part.GivenID = nil, ""
		}
		part.Text = validUTF8(part.Text)
		if part.Kind == PartCall {
			parts = append(parts, r.addCall(part))
		} else if keep {
			parts = append(parts, part)
		}
	}
	r.send(Message{Role: Assistant, Parts: parts, Author: message.Author})
}

func says(part Part) bool {
	return part.Kind == PartCall || part.Kind == PartText && strings.TrimSpace(part.Text) != ""
}

// addCall makes a call valid, and gives the next user turn a slot for its result.
func (r *repairer) addCall(call Part) Part {
	r.calls = append(r.calls, openCall{loggedID: call.ID})
	if call.GivenID != "" && !r.taken[call.GivenID] {
		call.ID, r.taken[call.GivenID] = call.GivenID, true
	} else {
		call.ID = r.claimID(call.ID)
	}
	call.Name, call.Args = cleanName(call.Name), cleanArgs(call.Args)
	r.turn = append(r.turn, Part{Kind: PartResult, ID: call.ID, Name: call.Name, Text: noResultText, Failed: true})
	return call
}

func (r *repairer) claimID(id string) string {
	for n := len(r.taken); !validName(id, maxIDLength) || r.taken[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	r.taken[id] = true
	return id
}
