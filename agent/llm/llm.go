// Package llm describes a conversation with a model, whatever API carries it.
package llm

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// Provider speaks one wire API to one service.
type Provider interface {
	// Stream sends one request, once; Retry.Complete has repaired its history.
	// It calls emit with each piece of text, reasoning or PartDraft, and with calls that
	// are whole, in order, and never after it has returned. A reply that was cut off
	// is an error. Ending ctx ends it. Several calls may run at once.
	Stream(ctx context.Context, req Request, emit func(Part)) (Response, error)
	// Models lists the ids of the models on offer.
	Models(ctx context.Context) ([]string, error)
}

// Describer is a Provider that can ask its service about a model.
type Describer interface {
	// Describe returns the window, the output limit and the price, as far as the service tells them.
	Describe(ctx context.Context, model string) (Info, error)
}

// Request asks for the next reply.
type Request struct {
	Model    string
	System   string
	Messages []Message
	Tools    []Tool
	// Effort is how hard the model should reason; empty leaves it to the service.
	Effort string
	// CacheKey is the same for all requests of one conversation.
	CacheKey string
	// Stall is how long the service may send nothing at all; zero is no limit.
	// Retry.Complete sets it, as it does Model and Info.
	Stall time.Duration
	// Info is the model's Info. It may be nil.
	Info func() Info `json:"-"`

	// prefix is what Repair gives for the reply's Message.Prefix.
	prefix string
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Response is one finished reply.
type Response struct {
	Message Message `json:"message"`
	Stop    Stop    `json:"stop"`
	Usage   Usage   `json:"usage"`
	// CutCall is set if a call was left out of Message, since the output limit cut it short.
	CutCall bool `json:"-"`
	// Reason is the service's own word for Stop or, for a refusal, its explanation.
	Reason string `json:"-"`
}

// Stop says why a reply ended.
type Stop string

// The reasons for a reply to end.
const (
	StopEnd     Stop = "end"     // the model finished, with or without calls
	StopLength  Stop = "length"  // the output limit was reached
	StopRefusal Stop = "refusal" // the service refused to go on
)

// Usage counts tokens. Input excludes the tokens read from or written to the cache.
type Usage struct {
	Input      int `json:"input"`
	Output     int `json:"output"`
	CacheRead  int `json:"cache_read"`
	CacheWrite int `json:"cache_write"`
	// Cost is in dollars, and zero where the price is unknown.
	Cost float64 `json:"cost"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		Input:      u.Input + v.Input,
		Output:     u.Output + v.Output,
		CacheRead:  u.CacheRead + v.CacheRead,
		CacheWrite: u.CacheWrite + v.CacheWrite,
		Cost:       u.Cost + v.Cost,
	}
}

// Prompt is the whole size of the request, cached or not.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.CacheWrite }

// Role says who speaks.
type Role string

// The roles. The results of calls are parts of a user message.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one side's turn. Its JSON form is stored in session logs.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts"`
	// Author is the PROVIDER/MODEL that wrote an assistant message. Opaque
	// payloads go back to their author only.
	Author string `json:"author,omitempty"`
	// Refused lists what the author would not accept of the history before this
	// reply: images, reasoning or TextAfterResult. Later requests to it go without those too.
	Refused []PartKind `json:"refused,omitempty"`
	// Prefix is a checksum of the request that this replies to, if the author's reasoning holds only after that.
	Prefix string `json:"prefix,omitempty"`
	// EndsClearing is set on the last message that a clearing changed. The next one changes only what follows it.
	EndsClearing bool `json:"-"`
}

// PartKind says which fields of a Part are in use.
type PartKind string

// The kinds of part.
const (
	PartText      PartKind = "text"      // Text
	PartReasoning PartKind = "reasoning" // Text, Opaque
	PartImage     PartKind = "image"     // MediaType, Data; after Repair, the ID of the call that returned it
	PartCall      PartKind = "call"      // ID, GivenID, Name, Args, Opaque
	PartResult    PartKind = "result"    // ID, Text, Failed; its images follow it as parts
)

// TextAfterResult is no kind of part, but is refused like one: by servers that want
// a reply between a call's result and the user's next words, as Mistral's do.
const TextAfterResult PartKind = "text_after_result"

// PartDraft is only streamed. It holds the next piece of a call's Args, and the Name if the call has just got one.
const PartDraft PartKind = "draft"

// Part is one piece of a message.
type Part struct {
	Kind PartKind `json:"kind"`
	Text string   `json:"text,omitempty"`
	ID   string   `json:"id,omitempty"`
	Name string   `json:"name,omitempty"`
	// GivenID is the author's own id for a call, if other APIs would refuse it. It goes back to
	// the author: Kimi reads the tool's name from it, and some gateways keep a signature in it.
	GivenID string `json:"given_id,omitempty"`
	// Args is what the model wrote, which may not be JSON.
	Args      string `json:"args,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	Data      []byte `json:"data,omitempty"`
	// Opaque holds a signature or encrypted reasoning, in the wire API's own form.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// TextPart makes a part of plain text.
func TextPart(text string) Part { return Part{Kind: PartText, Text: text} }

// Text joins the message's text parts.
func (m Message) Text() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == PartText {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Calls returns the message's tool calls, in order.
func (m Message) Calls() []Part {
	var calls []Part
	for _, part := range m.Parts {
		if part.Kind == PartCall {
			calls = append(calls, part)
		}
	}
	return calls
}

// SplitResults separates the results that open a repaired user message from what follows them.
func (m Message) SplitResults() (results, rest []Part) {
	n := 0
	for n < len(m.Parts) && m.Parts[n].Kind == PartResult {
		n++
	}
	return m.Parts[:n], m.Parts[n:]
}
