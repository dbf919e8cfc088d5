package agenttest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrc/agent/llm"
)

// Reply is what the model does with one request.
type Reply struct {
	Parts []llm.Part
	// Stop is StopEnd unless set.
	Stop    llm.Stop
	CutCall bool
	Usage   llm.Usage
	// Err fails the request, once Parts have been streamed.
	Err error
	// Then, if set, runs once Parts have been streamed.
	Then func()
}

// Text is a reply in words.
func Text(text string) Reply { return Calls(llm.TextPart(text)) }

// Calls is a reply of these parts.
func Calls(parts ...llm.Part) Reply { return Reply{Parts: parts, Usage: llm.Usage{Output: 1}} }

// Use is a call of a tool.
func Use(name, args string) llm.Part { return llm.Part{Kind: llm.PartCall, Name: name, Args: args} }

// Failure is a request that fails.
func Failure(kind llm.ErrorKind) Reply {
	return Reply{Err: &llm.Error{Kind: kind, Provider: "fake", Message: "scripted " + string(kind)}}
}

// Times repeats a reply.
func Times(count int, reply Reply) []Reply { return slices.Repeat([]Reply{reply}, count) }

// Stopped gives the reply another stop reason.
func (r Reply) Stopped(stop llm.Stop) Reply {
	r.Stop = stop
	return r
}

// Using gives it another count.
func (r Reply) Using(usage llm.Usage) Reply {
	r.Usage = usage
	return r
}

// Meanwhile has something happen before the reply ends.
func (r Reply) Meanwhile(do func()) Reply {
	r.Then = do
	return r
}

// Request is one that the model got.
type Request struct{ llm.Request }

// Text joins the text of all its messages, results and notes.
func (r Request) Text() string {
	var texts []string
	for _, message := range r.Messages {
		for _, part := range message.Parts {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Offers reports whether a tool is listed in full.
func (r Request) Offers(name string) bool {
	return slices.ContainsFunc(r.Tools, func(tool llm.Tool) bool { return tool.Name == name })
}

// Model is a provider that follows a script.
type Model struct {
	t        *testing.T
	mu       sync.Mutex
	script   []Reply
	requests []Request
}

// Script replaces the replies to come, and returns how many were left.
func (m *Model) Script(replies ...Reply) (left int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	left = len(m.script)
	m.script = replies
	return left
}

// Requests returns all so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the last request.
func (m *Model) Last() Request {
	requests := m.Requests()
	return requests[len(requests)-1]
}

func (m *Model) next(request llm.Request) Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, Request{request})
	if len(m.script) == 0 {
		m.t.Errorf("request %d has no scripted reply", len(m.requests))
		return Reply{Err: errors.New("the script has ended")}
	}
	reply := m.script[0]
	m.script = m.script[1:]
	return reply
}

// Stream implements llm.Provider.
func (m *Model) Stream(ctx context.Context, request llm.Request, emit func(llm.Part)) (llm.Response, error) {
	if err := ctx.Err(); err != nil {
		return llm.Response{}, err
	}
	reply := m.next(request)
	for _, part := range reply.Parts {
		emit(part)
	}
	if reply.Then != nil {
		reply.Then()
	}
	return llm.Response{
		Message: llm.Message{Role: llm.Assistant, Parts: slices.Clone(reply.Parts)},
		Stop:    cmp.Or(reply.Stop, llm.StopEnd),
		Usage:   reply.Usage,
		CutCall: reply.CutCall,
	}, cmp.Or(ctx.Err(), reply.Err)
}

// Models implements llm.Provider.
func (*Model) Models(context.Context) ([]string, error) { return nil, nil }
