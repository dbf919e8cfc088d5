package wire

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"agentrc/agent/llm"
	"agentrc/internal/text"
)

const maxMessageRunes = 400

// fail makes an error that is safe to show and that says what to do.
func (x *Exchange) fail(kind llm.ErrorKind, message string) *llm.Error {
	return &llm.Error{Kind: kind, Provider: x.client.Name, Message: oneLine(x.mask(message)), Hint: x.hint(kind)}
}

// mask hides the key, the configured headers and the secrets in the address, which services quote back.
func (x *Exchange) mask(text string) string {
	secrets := append(x.client.Secrets(), x.key)
	for _, value := range x.client.Headers {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	for _, value := range x.computedHeaders {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	for _, secret := range secrets {
		if len(secret) > 5 { // anything shorter is a stand-in, and may be part of a word
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}

func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	line := []rune(strings.TrimSuffix(strings.Join(words, " "), "."))
	if len(line) > maxMessageRunes {
		return string(line[:maxMessageRunes]) + "…"
	}
	return string(line)
}

// DisplayURL leaves out the parts of an address that may hold a secret.
func DisplayURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "base_url"
	}
	return (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}).String()
}

func (x *Exchange) hint(kind llm.ErrorKind) string {
	address, ollama := DisplayURL(x.client.BaseURL), x.client.API == llm.APIOllama
	switch {
	case kind == llm.ErrAuth:
		return cmp.Or(x.client.KeyHint, "check the API key")
	case kind == llm.ErrQuota:
		return "add credit, wait for the limit to reset, or choose another provider"
	case kind == llm.ErrModel && ollama:
		return `get the model with "ollama pull", or choose another with /model or --model`
	case kind == llm.ErrModel:
		return "choose a model with /model or --model, and check the address " + address
	case kind == llm.ErrUnreachable && ollama:
		return `check that "ollama serve" is running at ` + address
	case kind == llm.ErrUnreachable:
		return "check that " + address + " is the API's address and that its server is running"
	case kind == llm.ErrOverflow && ollama:
		return "raise context_window or OLLAMA_NUM_CTX, or start afresh with /clear"
	case kind == llm.ErrOverflow:
		return "start afresh with /clear, or choose a model with a larger context window"
	case kind == llm.ErrTransient, kind == llm.ErrRefused:
		return ""
	default:
		return "check the model's and the provider's settings, or choose another with /model"
	}
}

// explain turns a failure of the network or of a library into an *llm.Error.
func (x *Exchange) explain(err error) error {
	if llm.KindOf(err) != "" {
		return err
	}
	if broken, ok := errors.AsType[brokenError](err); ok {
		return x.fail(llm.ErrTransient, broken.Error())
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		failure := x.fail(networkKind(wrapped.Err), wrapped.Err.Error())
		if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
			failure.Hint = "add your authority's certificate to the system's, or on Linux name it in SSL_CERT_FILE"
		} else if isProxys(wrapped.Err) {
			failure.Hint = "check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY"
		}
		return failure
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return x.fail(llm.ErrUnreachable, "the answer is not JSON")
	}
	return x.fail(llm.ErrRequest, err.Error())
}

// networkKind tells a temporary fault from a wrong address.
func networkKind(err error) llm.ErrorKind {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && !lookup.IsNotFound {
		return llm.ErrTransient
	}
	op, isOp := errors.AsType[*net.OpError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isOp && op.Op == "dial" && !op.Timeout(), isProxys(err),
		badCertificate, errors.Is(err, http.ErrSchemeMismatch):
		return llm.ErrUnreachable
	case strings.HasPrefix(err.Error(), "net/http: invalid header"):
		return llm.ErrRequest
	default:
		return llm.ErrTransient
	}
}

// isProxys reports whether the proxy is not there, or refuses a tunnel. Of that, net/http gives only the status's text.
func isProxys(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "proxyconnect" && !op.Timeout()
	}
	said := err.Error()
	return said == http.StatusText(http.StatusProxyAuthRequired) || said == http.StatusText(http.StatusForbidden)
}

// report is the union of the shapes in which services describe an error.
type report struct {
	Type     string
	Error    json.RawMessage
	Response struct{ Error json.RawMessage }
	Message  string
	Detail   json.RawMessage
	Code     json.RawMessage
	// Metadata is OpenRouter's, and has the words of the service behind it.
	Metadata struct{ Raw string }
}

// errorIn finds the error object or string in a body, or returns nil.
func errorIn(body []byte) []byte {
	var list []json.RawMessage // Google wraps it in a list
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer report
	_ = json.Unmarshal(body, &outer) // fields of another type stay empty
	for _, inner := range [][]byte{outer.Error, outer.Response.Error} {
		if len(inner) > len("{}") && (inner[0] == '{' || inner[0] == '"') {
			return inner
		}
	}
	if outer.Type == "error" {
		return body
	}
	return nil
}

func reportsError(event []byte) bool {
	return bytes.Contains(event, []byte(`"error"`)) && errorIn(event) != nil
}

// refusal reads a service's error. Inside a stream the status is zero.
func (x *Exchange) refusal(status int, header http.Header, body []byte) *llm.Error {
	if inner := errorIn(body); inner != nil {
		body = inner
	}
	var said report
	if json.Unmarshal(body, &said.Message) != nil {
		_ = json.Unmarshal(body, &said)
	}
	message := cmp.Or(said.Message, strings.Trim(string(said.Detail), `"`))
	if said.Metadata.Raw != "" {
		message += ": " + said.Metadata.Raw
	}
	// A proxy's page says no more than its status.
	if message == "" && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		message = string(body)
	}
	code := status
	if code == 0 {
		_ = json.Unmarshal(said.Code, &code)
	}
	message = text.Shorten(message, maxErrorBody)
	words := strings.ToLower(message + "\n" + text.Clip(body, maxErrorBody)) // the body has the message escaped
	kind, noRetry := heed(header, classify(code, words))
	failure := x.fail(kind, cmp.Or(message, http.StatusText(status)))
	failure.Status, failure.RetryAfter, failure.NoRetry = status, retryAfter(header, words), noRetry
	if kind == llm.ErrOverflow && isRateLimit(words) {
		failure.PerMinute = true
		failure.Hint = "one request is more than the account may send in a minute: raise its rate limit, " +
			"or choose another model"
	}
	return failure
}
