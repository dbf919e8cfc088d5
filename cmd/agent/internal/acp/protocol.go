package acp

import "encoding/json"

// The SDK carries the messages, but these are their shapes. Its own types cover the
// whole schema, and would add most of a megabyte to a program that seldom serves
// an editor. The tests read every message with them.

type sessionID string

type capability struct{}

// offers is what an editor says of itself at the start.
type offers struct {
	ClientInfo         struct{ Name string }
	ClientCapabilities struct {
		Session     struct{ Notices *capability }
		Elicitation struct{ Form *capability }
	}
}

type initializeResponse struct {
	ProtocolVersion int `json:"protocolVersion"`
	Can             struct {
		LoadSession bool                  `json:"loadSession"`
		MCP         map[string]bool       `json:"mcpCapabilities"`
		Prompt      map[string]bool       `json:"promptCapabilities"`
		Session     map[string]capability `json:"sessionCapabilities"`
	} `json:"agentCapabilities"`
	AuthMethods [0]capability `json:"authMethods"`
	Info        struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"agentInfo"`
}

type sessionRequest struct{ SessionID sessionID }

type openRequest struct {
	// SessionID is empty for a new session.
	SessionID             sessionID
	Cwd                   string
	AdditionalDirectories []string
	MCPServers            []mcpServer
}

type mcpServer struct {
	Type, Name, Command, URL string
	Args                     []string
	Env, Headers             []namedValue
}

type namedValue struct{ Name, Value string }

// menus answers a request that opens a session or sets an option.
type menus struct {
	SessionID sessionID  `json:"sessionId,omitempty"`
	Modes     *modeState `json:"modes,omitempty"`
	Options   []menu     `json:"configOptions"`
}

type modeState struct {
	Current   string     `json:"currentModeId"`
	Available []menuItem `json:"availableModes"`
}

type menu struct {
	Type     string     `json:"type"`
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	Category string     `json:"category"`
	Current  string     `json:"currentValue"`
	Items    []menuItem `json:"options"`
}

// menuItem has an ID in a list of modes, and a Value in a menu.
type menuItem struct {
	ID          string `json:"id,omitempty"`
	Value       string `json:"value,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

type setRequest struct {
	SessionID               sessionID
	ModeID, ConfigID, Value string
}

type listRequest struct{ Cwd, Cursor string }

type listResponse struct {
	Sessions   []sessionInfo `json:"sessions"`
	NextCursor string        `json:"nextCursor,omitempty"`
}

type sessionInfo struct {
	ID        string `json:"sessionId"`
	Cwd       string `json:"cwd"`
	Title     string `json:"title"`
	UpdatedAt string `json:"updatedAt"`
}

type promptRequest struct {
	SessionID sessionID
	Prompt    []block
}

type promptResponse struct {
	StopReason stopReason `json:"stopReason"`
}

type stopReason string

const (
	stopDone      stopReason = "end_turn"
	stopTokens    stopReason = "max_tokens"
	stopRequests  stopReason = "max_turn_requests"
	stopRefusal   stopReason = "refusal"
	stopCancelled stopReason = "cancelled"
)

// block is a piece of a message: text, image, resource_link or resource.
type block struct {
	Type     string   `json:"type"`
	Text     string   `json:"text,omitempty"`
	Data     string   `json:"data,omitempty"`
	MimeType string   `json:"mimeType,omitempty"`
	URI      string   `json:"uri,omitempty"`
	Resource resource `json:"resource,omitzero"`
}

type resource struct{ URI, Text, Blob string }

// toolCall is a call, or what has changed of one.
type toolCall struct {
	ID        string          `json:"toolCallId"`
	Title     string          `json:"title,omitempty"`
	Kind      string          `json:"kind,omitempty"`
	Status    status          `json:"status,omitempty"`
	RawInput  json.RawMessage `json:"rawInput,omitempty"`
	Content   []callContent   `json:"content,omitzero"`
	Locations []location      `json:"locations,omitzero"`
}

type status string

const (
	pending    status = "pending"
	inProgress status = "in_progress"
	completed  status = "completed"
	failed     status = "failed"
)

// callContent is a block, or a diff. A new file's has no OldText.
type callContent struct {
	Type    string  `json:"type"`
	Content block   `json:"content,omitzero"`
	Path    string  `json:"path,omitempty"`
	OldText *string `json:"oldText,omitempty"`
	NewText *string `json:"newText,omitempty"`
}

type location struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
}

type permissionRequest struct {
	SessionID sessionID          `json:"sessionId"`
	ToolCall  toolCall           `json:"toolCall"`
	Options   []permissionOption `json:"options"`
}

type permissionOption struct {
	ID   string `json:"optionId"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

type permissionResponse struct {
	Outcome struct{ Outcome, OptionID string }
}

type formRequest struct {
	SessionID sessionID `json:"sessionId"`
	Mode      string    `json:"mode"`
	Message   string    `json:"message"`
	Schema    schema    `json:"requestedSchema"`
}

type schema struct {
	Type       string            `json:"type"`
	Enum       []string          `json:"enum,omitempty"`
	Properties map[string]schema `json:"properties,omitempty"`
	Required   []string          `json:"required,omitempty"`
}

type formResponse struct {
	Action  string
	Content map[string]string
}
