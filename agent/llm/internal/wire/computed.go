package wire

import (
	"context"
	"encoding/json"
	"fmt"

	"agentrc/agent/llm"
)

// computeHeaders runs the user's function for them, if there is one.
func (x *Exchange) computeHeaders(ctx context.Context) (err error) {
	if x.client.HeadersFor == nil {
		return nil
	}
	x.computedHeaders, err = x.client.HeadersFor(ctx)
	if err != nil {
		return x.userFailure("headers", err)
	}
	return nil
}

// extraFields gives the user's, for a request with these fields.
func (x *Exchange) extraFields(ctx context.Context, fields []byte) (map[string]json.RawMessage, error) {
	if x.client.BodyFor == nil {
		return x.client.Body, nil
	}
	extra, err := x.client.BodyFor(ctx, fields)
	if err == nil && extra[x.history.field] != nil {
		err = fmt.Errorf("it cannot set %s; a before_request hook can", x.history.field)
	}
	if err != nil {
		return nil, x.userFailure("body", err)
	}
	return extra, nil
}

// userFailure is of the kind that a key function's is, which is neither tried again nor blamed on the conversation.
func (x *Exchange) userFailure(function string, err error) error {
	failure := x.fail(llm.ErrAuth, fmt.Sprintf("the %s function failed: %v", function, err))
	failure.Hint = "see the provider at " + x.client.Source
	return failure
}
