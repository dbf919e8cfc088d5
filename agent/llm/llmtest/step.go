package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Step is the answer to one request. Scripts can be JSON files.
type Step struct {
	Text     string `json:"text,omitempty"`
	Thinking string `json:"thinking,omitempty"`
	Calls    []Call `json:"calls,omitempty"`
	// Status answers with that HTTP error.
	Status int `json:"status,omitempty"`
	// Error is a message, an error object, or a whole body with an "error" key.
	// With no Status it arrives in the middle of the stream.
	Error   any               `json:"error,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Cut drops the connection after that many events.
	Cut int `json:"cut,omitempty"`
	// Stall is the seconds of silence in the middle of the stream, and Delay
	// those between events.
	Stall float64 `json:"stall,omitempty"`
	Delay float64 `json:"delay,omitempty"`
	// Chunk is the number of characters in a delta: 16 by default.
	Chunk int `json:"chunk,omitempty"`
	// Finish is "length" or "refusal".
	Finish string `json:"finish,omitempty"`
	// Usage is merged over the computed figures, under the API's own names.
	Usage  map[string]any `json:"usage,omitempty"`
	Quirks []string       `json:"quirks,omitempty"`
	// Raw is sent as the whole body, in place of everything else.
	Raw string `json:"raw,omitempty"`
}

// Call is a tool call. Args is an object, or a string that is sent as it is.
type Call struct {
	Name string `json:"name"`
	Args any    `json:"args,omitempty"`
}

// The habits of real servers that a Step can take on.
const (
	Comments = "comments"  // a comment line before each event
	CRLF     = "crlf"      // CRLF line ends
	Pings    = "pings"     // keep-alive lines during a Stall
	CleanCut = "clean_cut" // a Cut ends the body properly, as a proxy would

	// Chat only.
	NoIndex          = "no_index"
	SameIndex        = "same_index"
	NoID             = "no_id"
	StopWithCalls    = "stop_with_calls"
	NoDone           = "no_done"
	ExtraContent     = "extra_content"     // Gemini's signature on the first call
	ReasoningDetails = "reasoning_details" // OpenRouter's form of reasoning

	// Messages only.
	Redacted = "redacted" // a redacted_thinking block
)

func (s Step) has(quirk string) bool { return slices.Contains(s.Quirks, quirk) }

func (s Step) check() error {
	known := []string{
		Comments, CRLF, Pings, CleanCut, NoIndex, SameIndex, NoID, StopWithCalls, NoDone,
		ExtraContent, ReasoningDetails, Redacted,
	}
	for _, quirk := range s.Quirks {
		if !slices.Contains(known, quirk) {
			return fmt.Errorf("the script has an unknown quirk %q", quirk)
		}
	}
	return nil
}

func (s Step) pieces(text string) []string {
	var pieces []string
	for piece := range slices.Chunk([]rune(text), cmp.Or(s.Chunk, 16)) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// finish picks the API's word for why the reply ended.
func (s Step) finish(end, calls, length, refusal string) string {
	switch {
	case s.Finish == "length":
		return length
	case s.Finish == "refusal":
		return refusal
	case len(s.Calls) > 0 && !s.has(StopWithCalls):
		return calls
	default:
		return end
	}
}

// tokens counts input and output, at four bytes a token.
func (s Step) tokens(req *Request) (input, output int) {
	said := len(s.Text) + len(s.Thinking)
	for _, call := range s.Calls {
		said += len(call.Name) + len(call.arguments())
	}
	return len(req.Body) / 4, said/4 + 1
}

func (c Call) arguments() string {
	switch args := c.Args.(type) {
	case nil:
		return "{}"
	case string:
		return args
	default:
		return encode(args)
	}
}

// parsed is for a service that parses arguments itself, so that broken ones can only pass as a string.
func (c Call) parsed() json.RawMessage {
	if json.Valid([]byte(c.arguments())) {
		return json.RawMessage(c.arguments())
	}
	return json.RawMessage(encode(c.arguments()))
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a mistake in the test's own script
	}
	return string(data)
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
