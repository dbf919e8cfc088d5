// Package llmtest is a scripted, strict model server on loopback. It speaks
// Chat Completions, Responses, Messages and the APIs of Gemini and Ollama, and
// refuses what the real services refuse. It shares no code with the clients
// that it tests.
package llmtest

import (
	"cmp"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The values of Request.API.
const (
	Chat      = "chat"
	Responses = "responses"
	Messages  = "messages"
	Gemini    = "gemini"
	Ollama    = "ollama"
)

// ModelID is the one model that the server lists. It answers for any model.
const ModelID = "fake"

// ChatGPTKey is a key whose requests are held to a ChatGPT plan's restrictions.
const ChatGPTKey = "chatgpt-plan-token"

// Server answers each request with the next step of its script, and then with
// "done". A request that a real service would refuse gets a 400 and is noted in
// Violations; it is kept in Requests, but uses up no step.
type Server struct {
	// URL has no /v1.
	URL string

	http    *httptest.Server
	closing chan struct{}
	once    sync.Once
	answer  func(*Request) Step

	mu          sync.Mutex
	steps       []Step
	requests    []*Request
	violations  []string
	connections int
}

// Start serves a script.
func Start(steps ...Step) *Server {
	s := StartFunc(func(*Request) Step { return Step{Text: "done"} })
	s.Push(steps...)
	return s
}

// StartFunc serves the steps that answer makes, after any that were pushed.
// Several calls of answer may run at once.
func StartFunc(answer func(*Request) Step) *Server {
	s := &Server{answer: answer, closing: make(chan struct{})}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.connections++
		}
	}
	s.http.Start()
	s.URL = s.http.URL
	return s
}

// Close ends the server and the replies in flight.
func (s *Server) Close() {
	s.once.Do(func() { close(s.closing) })
	s.http.Close()
}

// Push adds steps to the script.
func (s *Server) Push(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Requests returns the requests for a reply, in order.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Violations says what was wrong with the requests that were refused.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

// Connections counts the connections that were opened.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

// dialect is one wire API.
type dialect struct {
	api, path string
	read      func(*Request) error
	reply     func(*Request, Step) []object
}

func dialects() []dialect {
	return []dialect{
		{Chat, "/chat/completions", readChat, chatReply},
		{Responses, "/responses", readResponses, responsesReply},
		{Messages, "/v1/messages", readMessages, messagesReply},
		{Gemini, geminiMethod, readGemini, geminiReply},
		{Ollama, "/api/chat", readOllama, ollamaReply},
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if list := modelList(r); list != nil {
		writeJSON(w, http.StatusOK, list)
		return
	}
	i := slices.IndexFunc(dialects(), func(d dialect) bool { return strings.HasSuffix(r.URL.Path, d.path) })
	if i < 0 || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	dialect := dialects()[i]
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	req := &Request{API: dialect.api, Body: body, Header: r.Header, URL: r.URL}
	req.parse(dialect.read)
	step := s.stepFor(req)
	for name, value := range step.Headers {
		w.Header().Set(name, value)
	}
	switch {
	case step.Raw != "":
		w.WriteHeader(cmp.Or(step.Status, http.StatusOK))
		_, _ = io.WriteString(w, step.Raw)
	case step.Status >= http.StatusMultipleChoices:
		writeJSON(w, step.Status, errorBody(req.API, step))
	case req.OnlyCaches:
		writeJSON(w, http.StatusOK, cachedReply(req, step))
	default:
		s.play(w, r, req.API, step, frames(req.API, step, dialect.reply(req, step)))
	}
}

func (s *Server) stepFor(req *Request) Step {
	step, scripted := s.note(req)
	if !scripted {
		step = s.answer(req) // unlocked, since it may wait for another request
	}
	if err := step.check(); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.violations = append(s.violations, err.Error())
	}
	return step
}

// note records a request and returns its step, if that needs no call of answer.
func (s *Server) note(req *Request) (Step, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	s.violations = append(s.violations, req.faults...)
	switch {
	case len(req.faults) > 0:
		return Step{Status: http.StatusBadRequest, Error: strings.Join(req.faults, "; ")}, true
	case req.overflows:
		return Step{Status: http.StatusBadRequest, Error: "the input length exceeds the context length"}, true
	case len(s.steps) > 0:
		step := s.steps[0]
		s.steps = s.steps[1:]
		return step, true
	default:
		return Step{}, false
	}
}

func (s *Server) play(w http.ResponseWriter, r *http.Request, api string, step Step, frames []string) {
	contentType, ping := "text/event-stream", ": ping\n\n"
	if api == Ollama {
		contentType, ping = "application/x-ndjson", "\n"
	}
	w.Header().Set("Content-Type", contentType)
	flush := func() { _ = http.NewResponseController(w).Flush() }
	pause := func(d time.Duration) bool {
		flush()
		select {
		case <-time.After(d):
			return true
		case <-s.closing:
		case <-r.Context().Done():
		}
		return false
	}
	if step.Cut > 0 {
		frames = frames[:min(step.Cut, len(frames))]
	}
	const pingEvery = 5 * time.Millisecond
	for i, frame := range frames {
		var silence time.Duration
		if i > 0 {
			silence = seconds(step.Delay)
		}
		if i == len(frames)/2 {
			silence += seconds(step.Stall)
		}
		for ; step.has(Pings) && silence > pingEvery && pause(pingEvery); silence -= pingEvery {
			_, _ = io.WriteString(w, ping)
		}
		if silence > 0 && !pause(silence) {
			return
		}
		_, _ = io.WriteString(w, frame)
	}
	// The end of the body then arrives on its own, as it does from real servers.
	flush()
	if step.Cut > 0 && !step.has(CleanCut) {
		panic(http.ErrAbortHandler)
	}
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(body))
}

func modelList(r *http.Request) object {
	switch {
	case r.Method != http.MethodGet:
		return nil
	case strings.HasSuffix(r.URL.Path, "/api/tags"):
		return object{"models": []object{{"name": ModelID, "model": ModelID}}}
	case !strings.HasSuffix(r.URL.Path, "/models"):
		return nil
	case r.URL.Query().Has("pageSize"):
		return geminiModels()
	case onChatGPTPlan(r.Header):
		return object{"models": []object{{"slug": ModelID, "visibility": "list"}, {"slug": "hidden", "visibility": "hide"}}}
	default:
		return object{"object": "list", "has_more": false, "data": []object{{"id": ModelID, "object": "model", "created": 0}}}
	}
}

func onChatGPTPlan(header http.Header) bool {
	return header.Get("Authorization") == "Bearer "+ChatGPTKey
}
