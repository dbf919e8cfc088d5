package responses

import (
	"encoding/json"
	"slices"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// The keys of a part's Opaque.
const (
	sealedReasoning = "reasoning_item" // the whole item
	sealedLabels    = "item_labels"    // labels
)

// labels are the fields of a message or a call that must go back as they came.
// The service ties reasoning to the id of the item that follows it.
type labels struct {
	ID    string `json:"id,omitempty"`
	Phase string `json:"phase,omitempty"`
}

type functionCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	labels
}

type assistantMessage struct {
	Type    string        `json:"type"`
	Role    string        `json:"role"`
	Status  string        `json:"status"`
	Content [1]outputText `json:"content"`
	labels
}

type outputText struct {
	Type        string      `json:"type"`
	Text        string      `json:"text"`
	Annotations [0]struct{} `json:"annotations"`
}

type additionalTools struct {
	Type  string                `json:"type"`
	Role  string                `json:"role"`
	Tools []openai.ResponseTool `json:"tools"`
}

func (p *provider) history(req llm.Request) *wire.History {
	history := wire.NewHistory("input", req)
	if p.client.ChatGPT && len(req.Tools) > 0 {
		history.Add(additionalTools{"additional_tools", openai.ChatMessageRoleDeveloper, p.tools(req)})
	}
	for _, message := range req.Messages {
		if message.Role == llm.Assistant {
			addReply(history, message)
		} else {
			addUser(history, message)
		}
	}
	return history
}

func addUser(history *wire.History, message llm.Message) {
	results, rest := message.SplitResults()
	for _, result := range results {
		history.Add(openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: result.ID, Output: result.Text})
	}
	if len(rest) == 0 {
		return
	}
	history.AddMessage(llm.User, func() {
		for _, part := range rest {
			if part.Kind == llm.PartImage {
				history.Add(openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: wire.DataURL(part)})
			} else {
				history.Add(openai.ResponseInputText{Type: "input_text", Text: part.Text})
			}
		}
	})
}

// addReply sends reasoning and the ids of the items that follow it together or
// not at all, since the service refuses either without the other.
func addReply(history *wire.History, message llm.Message) {
	reasoned := false
	for i, part := range message.Parts {
		switch part.Kind {
		case llm.PartReasoning:
			item := wire.Unseal(sealedReasoning, part.Opaque)
			reasoned = item != nil && leadsToItem(message.Parts[i:])
			if reasoned {
				history.AddRaw(item)
			}
		case llm.PartText:
			content := [1]outputText{{Type: "output_text", Text: part.Text}}
			history.Add(assistantMessage{"message", "assistant", "completed", content, labelsOf(part, reasoned)})
		case llm.PartCall:
			history.Add(functionCall{"function_call", part.ID, part.Name, part.Args, labelsOf(part, reasoned)})
		}
	}
}

// leadsToItem reports whether the first of parts that is not reasoning is still the service's own item.
func leadsToItem(parts []llm.Part) bool {
	next := slices.IndexFunc(parts, func(part llm.Part) bool { return part.Kind != llm.PartReasoning })
	return next >= 0 && wire.Unseal(sealedLabels, parts[next].Opaque) != nil
}

func labelsOf(part llm.Part, withID bool) (given labels) {
	_ = json.Unmarshal(wire.Unseal(sealedLabels, part.Opaque), &given) // another model's part has none
	if !withID {
		given.ID = ""
	}
	return given
}
