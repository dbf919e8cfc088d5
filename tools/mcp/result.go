package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/client/transport"

	"agentrc/internal/text"
)

// maxValues bounds what the library decodes of a result, which takes some hundred bytes for each value.
const maxValues = 500_000

// rawResultKey is the key, in a request's context, of a *json.RawMessage that receives the result as it was sent.
type rawResultKey struct{}

// structuredKey is the key, in a call's context, of a *json.RawMessage that receives its structured content.
type structuredKey struct{}

// member is a part of a JSON text that, unlike a json.RawMessage, is not copied.
type member []byte

func (m *member) UnmarshalJSON(raw []byte) error {
	*m = raw
	return nil
}

func (m member) MarshalJSON() ([]byte, error) { return m, nil }

// withoutStructured keeps a result's structured content from the library, since only its text is needed.
func withoutStructured(result json.RawMessage) (rest, structured json.RawMessage) {
	const key = "structuredContent"
	var members map[string]member
	if json.Unmarshal(result, &members) != nil || members[key] == nil || string(members[key]) == "null" {
		return result, nil
	}
	structured = json.RawMessage(members[key])
	members[key] = member("{}")
	return text.JSON(members), structured
}

// prepareResult fills in what ctx asks for, and turns a result that is too large into an error.
func prepareResult(ctx context.Context, response *transport.JSONRPCResponse) {
	if structured, wanted := ctx.Value(structuredKey{}).(*json.RawMessage); wanted {
		response.Result, *structured = withoutStructured(response.Result)
	}
	if err := text.CheckJSON(response.Result, maxValues); err != nil {
		*response = *transport.NewJSONRPCErrorResponse(response.ID, 0, fmt.Sprint("its answer cannot be read: ", err), nil)
		return
	}
	if raw, wanted := ctx.Value(rawResultKey{}).(*json.RawMessage); wanted {
		*raw = response.Result
	}
}
