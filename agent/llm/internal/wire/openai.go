package wire

import (
	"io"
	"net/http"

	"github.com/sashabaranov/go-openai"
)

// OpenAI returns a go-openai client that makes its one request through x.
func (x *Exchange) OpenAI() *openai.Client {
	x.Authorize("Authorization", "Bearer ")
	config := openai.DefaultConfig("")
	config.BaseURL, _ = x.client.base()
	config.HTTPClient = doer{x}
	return openai.NewClientWithConfig(config)
}

// doer supplies what go-openai lacks: errors with their headers, a stall timer,
// extra fields, and a stream that is rid of the pings which it trips over.
type doer struct{ x *Exchange }

func (d doer) Do(req *http.Request) (*http.Response, error) {
	if err := d.x.send(req); err != nil {
		return nil, err
	}
	var body io.Reader = d.x
	if d.x.history != nil {
		body = newEvents(d.x)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
}
