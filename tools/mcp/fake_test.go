package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"testing"
	"time"

	"agentrc/tools/mcp/mcptest"
)

func TestMain(m *testing.M) {
	switch manner := os.Getenv("MCP_TEST_SERVER"); manner {
	case "":
		os.Exit(m.Run())
	case "real":
		mcptest.Main()
	default:
		fake(manner)
	}
}

const oddSchema = `{"properties":{"z":{"maximum":9007199254740993},"a":{"$ref":"#/definitions/a"}},"type":"object","definitions":{"a":{}}}`

// fake is a server that misbehaves as real ones do. It ignores methods that it does not know.
func fake(manner string) {
	input := bufio.NewScanner(os.Stdin)
	for input.Scan() {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Cursor, Name string
				Arguments    json.RawMessage
				Meta         json.RawMessage `json:"_meta"`
			}
		}
		_ = json.Unmarshal(input.Bytes(), &request)
		send := func(key, value string) {
			fmt.Printf("noise\n{\"level\":\"info\"}\n[1]\n{\"jsonrpc\":\"2.0\",\"id\":%s,%q:%s}\r\n", request.ID, key, value)
		}
		switch method := request.Method; {
		case manner == "modern" && request.Params.Meta == nil, manner == "toolless" && method == "tools/list":
			send("error", `{"code":-32601,"message":"no such method"}`)
		case manner == "modern" && method == "server/discover":
			send("result", `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
		case method == "server/discover":
			_ = os.WriteFile("probed", nil, 0o644)
		case method == "initialize":
			send("result", `{"protocolVersion":"2024-11-05","capabilities":{},"serverInfo":{"name":"fake","version":"1"}}`)
		case method == "notifications/cancelled":
			_ = os.WriteFile("cancelled", nil, 0o644)
		case method == "tools/list" && manner == "endless":
			send("result", `{"tools":[],"nextCursor":"`+string(request.ID)+`"}`)
		case method == "tools/list" && manner == "odd":
			send("result", `{"tools":[{"name":"kept","inputSchema":`+oddSchema+
				`},{"name":"none"},{"name":"untyped","inputSchema":{"required":true}},{"name":"array","inputSchema":{"type":"array"}}]}`)
		case method == "tools/list" && request.Params.Cursor == "":
			send("result", `{"tools":[{"name":"reply"},{"name":"hang"},{"name":"die"}],"nextCursor":"again"}`)
		case method == "tools/list":
			send("result", `{"tools":[{"name":"deaf"},{"name":"refuse"}],"nextCursor":"again"}`)
		case request.Params.Name == "reply":
			send("result", string(request.Params.Arguments))
		case request.Params.Name == "refuse":
			send("error", `{"code":-32602,"message":"bad arguments"}`)
		case request.Params.Name == "die":
			fmt.Fprintln(os.Stderr, "out of cheese")
			os.Exit(7)
		case request.Params.Name == "deaf":
			send("result", `{"content":[]}`)
			time.Sleep(time.Minute)
		}
	}
}

func smallPNG() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 1)))
	return encoded.Bytes()
}
