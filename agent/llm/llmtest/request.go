package llmtest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// Request is one request for a reply, read the same way whatever its API.
type Request struct {
	API    string
	Model  string
	Body   []byte
	Header http.Header
	URL    *url.URL

	System    string
	ToolNames []string
	// UserTexts has one string for each user message that has text.
	UserTexts   []string
	ToolResults []string
	// Reasoning has the text of each piece of reasoning that was sent back.
	Reasoning []string
	// Images has the bytes of each image.
	Images [][]byte
	// OnlyCaches is set for a Messages request with max_tokens of 0.
	OnlyCaches bool

	// prompt is what a provider's cache would be keyed on.
	prompt    strings.Builder
	events    []event
	faults    []string
	overflows bool
}

// event is a step of the history that bears on the pairing of calls and results.
type event struct {
	kind eventKind
	id   string
}

type eventKind int

const (
	userSpeaks eventKind = iota
	assistantSpeaks
	called
	answered
)

// Extends reports whether the request starts with all of previous, so that a
// provider's cache would hold. Cache marks may move.
func (r *Request) Extends(previous *Request) bool {
	return r.API == previous.API && r.Model == previous.Model &&
		strings.HasPrefix(r.prompt.String(), previous.prompt.String())
}

func (r *Request) parse(read func(*Request) error) {
	var common struct {
		Model  string
		Stream *bool
	}
	err := json.Unmarshal(r.Body, &common)
	r.Model = common.Model
	if err == nil {
		err = read(r)
	}
	if err != nil {
		r.refuse("malformed request: %v", err)
		return
	}
	r.require(utf8.Valid(r.Body), "the body is not UTF-8")
	r.require(r.Model != "", "model is missing")
	streams := common.Stream != nil && *common.Stream || common.Stream == nil && r.API == Ollama
	if r.API == Gemini {
		streams = r.URL.Query().Get("alt") == "sse"
	}
	r.require(streams != r.OnlyCaches, "this server streams every reply, and max_tokens of 0 cannot be streamed")
	r.require(len(r.events) > 0, "the history is empty")
	r.checkPairing()
}

func (r *Request) refuse(format string, args ...any) {
	r.faults = append(r.faults, fmt.Sprintf(format, args...))
}

func (r *Request) require(ok bool, format string, args ...any) {
	if !ok {
		r.refuse(format, args...)
	}
}

// write adds a piece to the prompt.
func (r *Request) write(kind string, values ...string) {
	r.prompt.WriteString("\x00" + kind + "\x01" + strings.Join(values, "\x01"))
}

func (r *Request) addSystem(text string) {
	r.System += text
	r.write("system", text)
}

func (r *Request) addTool(name, description string, schema json.RawMessage) {
	r.checkName("tool name", name, 64)
	r.require(!slices.Contains(r.ToolNames, name), "tool name %q repeats", name)
	r.checkSchema(name, schema)
	r.ToolNames = append(r.ToolNames, name)
	r.write("tool", name, description, string(schema))
}

// addUser adds a user message's text and images, in order.
func (r *Request) addUser(content []piece) {
	var texts []string
	for i, piece := range content {
		if i == 0 {
			r.events = append(r.events, event{kind: userSpeaks})
			r.write("user")
		} else {
			r.prompt.WriteString("\n\n")
		}
		if piece.image != "" {
			r.addImage(piece.mediaType, piece.image)
			continue
		}
		texts = append(texts, piece.text)
		r.prompt.WriteString(piece.text)
	}
	if len(texts) > 0 {
		r.UserTexts = append(r.UserTexts, strings.Join(texts, "\n\n"))
	}
}

// piece is text, or an image in base64.
type piece struct{ text, mediaType, image string }

func imageAt(url string) piece {
	mediaType, image, found := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	if !found {
		return piece{image: "not a data URL"}
	}
	return piece{mediaType: mediaType, image: image}
}

func joinText(content []piece) string {
	var texts []string
	for _, piece := range content {
		texts = append(texts, piece.text)
	}
	return strings.Join(texts, "\n\n")
}

func (r *Request) addImage(mediaType, encoded string) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	actual := http.DetectContentType(data)
	known := slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, actual)
	r.require(err == nil && known, "an image is not PNG, JPEG, GIF or WebP in base64")
	r.require(r.API == Ollama || actual == mediaType, "an image said to be %s is %s", mediaType, actual)
	r.require(r.API != Messages || len(encoded) <= 5<<20, "an image exceeds 5 MB")
	r.Images = append(r.Images, data)
	if r.API != Ollama { // where images have no place among the text
		r.prompt.WriteString(encoded)
	}
}

func (r *Request) addAssistant(text string) {
	r.events = append(r.events, event{kind: assistantSpeaks})
	r.write("assistant", text)
}

func (r *Request) addReasoning(text string) {
	r.Reasoning = append(r.Reasoning, text)
	r.write("reasoning", text)
}

func (r *Request) addCall(id, name, args string) {
	r.checkName("called name", name, 64)
	r.checkArgs(args)
	r.events = append(r.events, event{called, id})
	r.write("call", id, name, args)
}

func (r *Request) addResult(id, text string) {
	r.ToolResults = append(r.ToolResults, text)
	r.events = append(r.events, event{answered, id})
	r.write("result", id, text)
}

// decodeStrictly refuses unknown fields, as the services do inside a message.
func decodeStrictly[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// blocks is content that may also be written as one string.
type blocks[T any] []T

func (b *blocks[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	return decodeStrictly(data, (*[]T)(b))
}
