package wire

import (
	"context"
	"io"
	"net/http"
	"strings"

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

// OpenAIModels lists the models of an OpenAI-compatible service.
func (c *Client) OpenAIModels(ctx context.Context) (ids []string, err error) {
	err = c.List(ctx, func(ctx context.Context, x *Exchange) error {
		list, err := x.OpenAI().ListModels(ctx)
		for _, model := range list.Models {
			ids = append(ids, strings.TrimPrefix(model.ID, "models/")) // Google's prefix
		}
		return err
	})
	return ids, err
}
