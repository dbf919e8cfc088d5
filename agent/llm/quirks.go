package llm

// Quirks says how a service departs from the API that it speaks. The zero value suits most servers.
type Quirks struct {
	// KeyHeader replaces the API's own header for the key. In Authorization the key is a bearer token.
	KeyHeader string
	// Vertex has the model in the path of a Messages request, and the API's version in its body.
	Vertex bool
	Search HostedSearch

	// The rest are for Chat Completions. Fields, ThinkOn and ThinkOff are JSON merge patches for the body.

	// Fields goes with every request.
	Fields string
	// TakesEffort asks a model that reasons to do so although no effort is chosen. Unknown servers may refuse that.
	TakesEffort bool
	// ThinkOn and ThinkOff switch reasoning, where reasoning_effort does not.
	ThinkOn, ThinkOff string
	// OutputField names the field for the output limit, where the limit is low without it.
	OutputField string
	// NeedsReasoning wants reasoning_content even on a reply that another model wrote.
	NeedsReasoning bool
	// Bills reports each request's cost, and lists prices, in dollars.
	Bills bool
}
