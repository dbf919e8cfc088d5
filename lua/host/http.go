package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/vm"
)

const (
	maxBody        = 64 << 20
	maxRedirects   = 10
	defaultTimeout = 30 * time.Second
)

// request is one use of http.get or http.post.
type request struct {
	*http.Request
	timeout time.Duration
}

type response struct {
	status int
	header http.Header
	body   []byte
}

func (h host) get(c call) lua.LValue {
	return h.fetch(c, newRequest(c, http.MethodGet, ""), c.Get(2))
}

func (h host) post(c call) lua.LValue {
	body, contentType := readBody(c, c.Get(2))
	r := newRequest(c, http.MethodPost, body)
	r.Header.Set("Content-Type", contentType)
	return h.fetch(c, r, c.Get(3))
}

func readBody(c call, value lua.LValue) (body, contentType string) {
	if text, ok := vm.ToString(value); ok {
		return text, "text/plain; charset=utf-8"
	}
	if value.Type() != lua.LTTable {
		c.wrongType("the body", "a string or a table", value)
	}
	encoded, err := encode(c.LState, value)
	c.check(err)
	return encoded, "application/json"
}

func newRequest(c call, method, body string) *request {
	r, err := http.NewRequest(method, strings.TrimSpace(c.nonEmpty("the URL", c.Get(1))), strings.NewReader(body))
	switch {
	case err != nil || strings.Contains(r.URL.RawQuery, " "):
		c.fail("the URL is not valid; check its port, and percent-encode spaces and other special characters")
	case r.URL.Scheme != "http" && r.URL.Scheme != "https" || r.URL.Hostname() == "":
		c.fail("the URL must start with http:// or https:// and a host")
	}
	r.Header.Set("User-Agent", "agent")
	return &request{r, defaultTimeout}
}

// origin is all of a URL that messages show: the rest, a webhook's path too, may be a credential.
func origin(u *url.URL) string { return u.Scheme + "://" + strings.ToLower(u.Host) }

func (h host) fetch(c call, r *request, options lua.LValue) lua.LValue {
	if options != lua.LNil {
		r.readOptions(c, c.table("the options", options))
	}
	if vm.SkipInDryRun(c.LState, r.Method+" "+origin(r.URL)) {
		return response{status: http.StatusOK}.table(c.LState)
	}
	var answer response
	var err error
	ctx, cancel := context.WithTimeout(c.Context(), r.timeout)
	defer cancel()
	h.Unlocked(func() { answer, err = send(r.WithContext(ctx)) })
	vm.CheckContext(c.LState)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("timed out after %v", r.timeout)
	}
	if err != nil {
		c.fail("%s: %v", origin(r.URL), err)
	}
	return answer.table(c.LState)
}

func (r *request) readOptions(c call, options *lua.LTable) {
	options.ForEach(func(key, value lua.LValue) {
		name := key.String()
		switch name {
		case "headers":
			c.table(name, value).ForEach(func(key, value lua.LValue) { r.readHeader(c, key, value) })
		case "timeout":
			r.timeout = c.seconds(name, value)
		default:
			c.check(suggest.Unknown("option", name, []string{"headers", "timeout"}))
		}
	})
}

func (c call) seconds(what string, value lua.LValue) time.Duration {
	seconds, ok := value.(lua.LNumber)
	if !ok {
		c.wrongType(what, "a number of seconds", value)
	}
	if !(seconds > 0) {
		c.fail("%s must be more than 0 seconds", what)
	}
	return max(1, time.Duration(min(float64(seconds), maxSeconds)*float64(time.Second)))
}

func (r *request) readHeader(c call, key, value lua.LValue) {
	name := key.String()
	// A bad name is not quoted, since it may be a whole line with its credential.
	if key.Type() != lua.LTString || name == "" || strings.ContainsFunc(name, isDelimiter) {
		c.fail(`headers takes names and values, as in { ["X-Name"] = "value" }`)
	}
	// A token that comes from a file or a command ends with a newline.
	text := strings.TrimSpace(c.text("the header "+name, value))
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
		c.fail("the header %s holds a line break or another control character", name)
	}
	r.Header.Set(name, text)
	if strings.EqualFold(name, "Host") {
		r.Host = text // net/http ignores the header
	}
}

func isDelimiter(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

func send(r *http.Request) (response, error) {
	client := http.Client{CheckRedirect: redirect}
	answer, err := client.Do(r)
	if err != nil {
		return response{}, withoutURL(err)
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxBody+1))
	switch {
	case err != nil:
		return response{}, fmt.Errorf("the response was cut off: %w", err)
	case len(body) > maxBody:
		return response{}, fmt.Errorf("the response is larger than %d MB; download it with sh", maxBody>>20)
	}
	return response{answer.StatusCode, answer.Header, body}, nil
}

func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if strings.HasPrefix(err.Error(), "failed to parse Location header") {
		return errors.New("it redirects to a URL that is not valid")
	}
	return err
}

// redirect keeps the headers and the body from any other origin. net/http would
// drop only a few well-known headers, and would add the last URL as Referer.
func redirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	if !slices.ContainsFunc(earlier, func(r *http.Request) bool { return origin(r.URL) != origin(next.URL) }) {
		return nil
	}
	if next.Method != http.MethodGet {
		return http.ErrUseLastResponse
	}
	next.Host, next.Header = "", http.Header{"User-Agent": {"agent"}}
	return nil
}

func (r response) table(L *lua.LState) *lua.LTable {
	t, headers := L.CreateTable(0, 4), L.CreateTable(0, len(r.header))
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		headers.RawSetString(strings.ToLower(name), lua.LString(strings.Join(r.header[name], ", ")))
	}
	t.RawSetString("ok", lua.LBool(r.status/100 == 2))
	t.RawSetString("status", lua.LNumber(r.status))
	t.RawSetString("body", lua.LString(r.body))
	t.RawSetString("headers", headers)
	return t
}
