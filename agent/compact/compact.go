// Package compact makes room in the context window by summarising older
// messages, and lets the model look up what they said.
package compact

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/inference"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/tools"
)

// Shares of the window.
const (
	keptShare    = 0.15 // the last messages, as they are
	saidShare    = 0.08 // the user's earlier messages
	summaryShare = 0.12
	lastingShare = 0.25 // todos, skills and subfolders' instructions
	unreadShare  = 0.45 // the last reply with results that the model has not seen
	pieceShare   = 0.5  // what one request summarises
	recallShare  = 0.25 // a cleared call that is given back
	recentShare  = 0.7  // the transcript that Ask may send, with the system prompt
)

const (
	// maxResultBytes of a tool's result are enough to summarise it.
	maxResultBytes = 2000
)

// Agent is what this package needs of an agent.
type Agent interface {
	Env() *tools.Env
	Recorder() *session.Recorder
	Model() *inference.Client
	Hooks() *hook.Runner
	Tools(context.Context) *tools.Registry
}

// ErrNoGain means that the model's summary would make the conversation no shorter.
var ErrNoGain = errors.New("a summary would be no shorter than the messages that it replaces")

// ErrNothing means that no older messages are left to summarise.
var ErrNothing = errors.New("there is nothing to compact yet")

// Compact summarises a's older messages, and reports whether there were any.
func Compact(ctx context.Context, a Agent) (bool, error) {
	err := compact(ctx, a, "", false)
	if errors.Is(err, ErrNothing) {
		return false, nil
	}
	return err == nil, err
}

// IfShorter is Compact for a conversation that may be too short to gain by it. focus, if any, says what matters most.
// A hook's summary is taken in any case, since length may not be its purpose.
func IfShorter(ctx context.Context, a Agent, focus string) error {
	return compact(ctx, a, focus, true)
}

// budget turns shares of the window into bytes. It asks for the window each time, since an overflow shrinks it.
type budget struct {
	model         *inference.Client
	bytesPerToken float64
}

func (b budget) bytes(share float64) int {
	return int(share * float64(b.model.Window()) * b.bytesPerToken)
}

func compact(ctx context.Context, a Agent, focus string, mustGain bool) error {
	recorder := a.Recorder()
	conversation := recorder.Conversation()
	previous := conversation.Compacted
	room := budget{a.Model(), conversation.BytesPerToken()}
	messages := conversation.Messages
	if previous.Summary != "" && len(messages) > 0 {
		messages = messages[1:] // that summary itself
	}
	old, kept := split(messages, room)
	if !slices.ContainsFunc(old, isReply) {
		return ErrNothing
	}

	lasting := fitLasting(conversation.Lasting(), kept, room.bytes(lastingShare))
	said := slices.Concat(previous.Said, userTexts(old))
	said = slices.DeleteFunc(said, func(text string) bool { return slices.Contains(lasting, text) })
	record := event.Compacted{
		Said:      fitUserTexts(said, room.bytes(saidShare)),
		Lasting:   lasting,
		Kept:      len(kept),
		NoHistory: !a.Tools(ctx).Has(tools.HistoryTool),
	}

	defer recorder.Progress("compacting")()
	before := conversation.Tokens()
	var err error
	record.Summary, err = runHooks(ctx, a, old, focus)
	if err == nil && record.Summary == "" {
		// If even an empty summary gains nothing, the request is spared.
		if mustGain && !session.Shortens(record, conversation.Messages) {
			return ErrNoGain
		}
		writer := summariser{room: room, focus: focus}
		record.Summary, record.Overlap, err = writer.summarise(ctx, conversation, old, kept)
		if err == nil && mustGain && !session.Shortens(record, conversation.Messages) {
			return ErrNoGain
		}
	}
	if err != nil {
		return fmt.Errorf("cannot compact the conversation: %w", err)
	}
	if err := recorder.Record(record); err != nil {
		return err
	}
	conversation = recorder.Conversation()
	recorder.Notifyf("Compacted the conversation from about %d tokens to %d.", before, conversation.Tokens())
	return nil
}

// split divides messages into those to summarise and those that stay. It keeps fewer if old would have no reply.
func split(messages []llm.Message, room budget) (old, kept []llm.Message) {
	keep := min(room.bytes(keptShare), session.Bytes(messages...)/4)
	if unread := unreadBytes(messages); unread <= room.bytes(unreadShare) {
		keep = max(keep, unread)
	}
	from := keepFrom(messages, keep)
	if !slices.ContainsFunc(messages[:from], isReply) {
		from = keepFrom(messages, 0)
	}
	return messages[:from], messages[from:]
}

func isReply(message llm.Message) bool { return message.Role == llm.Assistant }

// unreadBytes measures the last reply and what follows it, if that holds results.
func unreadBytes(messages []llm.Message) int {
	for i, message := range slices.Backward(messages) {
		if !isReply(message) {
			continue
		}
		if len(message.Calls()) == 0 {
			return 0
		}
		return session.Bytes(messages[i:]...)
	}
	return 0
}

// keepFrom returns where the messages that stay begin: as early as room allows,
// never between a call and its result, and never after a message that awaits its answer.
func keepFrom(messages []llm.Message, room int) int {
	from, awaiting := len(messages), true
	for i, message := range slices.Backward(messages) {
		isResult := len(message.Parts) > 0 && message.Parts[0].Kind == llm.PartResult
		awaiting = awaiting && message.Role == llm.User && !isResult
		room -= session.Bytes(message)
		if room < 0 && !awaiting {
			break
		}
		if !isResult {
			from = i
		}
	}
	return from
}
