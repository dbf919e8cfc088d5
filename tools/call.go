package tools

// Origin says who made a call.
type Origin string

// The origins of a call.
const (
	FromModel    Origin = "model"
	FromSubagent Origin = "subagent"
	FromUser     Origin = "user"
	FromScript   Origin = "script"
)

// Call is a request to run a tool.
type Call struct {
	ID, Name string
	// Args should be a JSON object, but may be anything that a model wrote.
	Args   string
	Origin Origin
	// Named is set if the user has named what the call reads.
	Named bool
	// Parent is the id of the call whose script makes this one.
	Parent string
	// Tool, if set, is called although the model is not offered it.
	Tool Tool
}

// ByModel reports whether a model made the call.
func (c Call) ByModel() bool { return c.Origin == FromModel || c.Origin == FromSubagent }
