package gemini

import (
	"cmp"
	"encoding/json"
	"slices"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

const (
	// sealedSignature is the key of a part's Opaque, which holds its thought signature.
	sealedSignature = "thought_signature"
	// unsignedCall is what Google says to send with a call that the model did not sign.
	unsignedCall = "skip_thought_signature_validator"
	noGIFText    = "[An image was left out: Gemini takes no GIF.]"
)

type content struct {
	Role  string `json:"role,omitempty"`
	Parts []part `json:"parts"`
}

type part struct {
	// Text is empty, not nil, in a part that only carries a signature.
	Text             *string           `json:"text,omitempty"`
	Thought          bool              `json:"thought,omitempty"`
	InlineData       *blob             `json:"inlineData,omitempty"`
	FunctionCall     *functionCall     `json:"functionCall,omitempty"`
	FunctionResponse *functionResponse `json:"functionResponse,omitempty"`
	Signature        string            `json:"thoughtSignature,omitempty"`
}

type blob struct {
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

type functionCall struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type functionResponse struct {
	ID       string  `json:"id"`
	Name     string  `json:"name"`
	Response outcome `json:"response"`
	Parts    []part  `json:"parts,omitempty"`
}

type outcome struct {
	Output string `json:"output,omitempty"`
	Error  string `json:"error,omitempty"`
}

func history(req llm.Request) *wire.History {
	history := wire.NewHistory("contents", req)
	for _, message := range req.Messages {
		if message.Role == llm.Assistant {
			history.Add(content{"model", modelParts(message, req.Model)})
			continue
		}
		results, rest := message.SplitResults()
		responses := functionResponses(results)
		if !beforeGemini3(req.Model) {
			rest = moveImages(rest, responses)
		}
		// Gemini refuses a turn that has anything after its results.
		for _, parts := range [][]part{responses, userParts(rest)} {
			if len(parts) > 0 {
				history.Add(content{"user", parts})
			}
		}
	}
	return history
}

func modelParts(message llm.Message, model string) []part {
	var parts []part
	// From Gemini 3 on, the first call of a reply must be signed.
	mustSign := !beforeGemini3(model)
	for _, p := range message.Parts {
		out := part{Signature: signatureOf(p)}
		switch {
		case p.Kind == llm.PartCall:
			out.FunctionCall = &functionCall{p.ID, functionName(p.Name), json.RawMessage(p.Args)}
			if mustSign {
				out.Signature = cmp.Or(out.Signature, unsignedCall)
				mustSign = false
			}
		case p.Text == "" && out.Signature == "":
			continue
		default:
			out.Text = &p.Text
			out.Thought = p.Kind == llm.PartReasoning && p.Text != ""
		}
		parts = append(parts, out)
	}
	return parts
}

// signatureOf also reads the form in which Google's Chat Completions endpoint gives a signature.
func signatureOf(p llm.Part) string {
	var extra struct {
		Google struct {
			Signature string `json:"thought_signature"`
		}
	}
	// A part that has neither form leaves the signature empty.
	_ = json.Unmarshal(wire.Unseal("extra_content", p.Opaque), &extra)
	signature := extra.Google.Signature
	_ = json.Unmarshal(wire.Unseal(sealedSignature, p.Opaque), &signature)
	return signature
}

func functionResponses(results []llm.Part) []part {
	parts := make([]part, len(results))
	for i, result := range results {
		response := outcome{Output: result.Text}
		if result.Failed {
			response = outcome{Error: result.Text}
		}
		parts[i].FunctionResponse = &functionResponse{ID: result.ID, Name: functionName(result.Name), Response: response}
	}
	return parts
}

// moveImages puts the images that calls returned into their responses, and returns the other parts.
// In a message of their own they would start a new turn, and so end the model's train of thought.
func moveImages(parts []llm.Part, responses []part) (rest []llm.Part) {
	for _, p := range parts {
		i := slices.IndexFunc(responses, func(r part) bool { return r.FunctionResponse.ID == p.ID })
		if i < 0 || !takesImage(p) {
			rest = append(rest, p)
			continue
		}
		rest = rest[:len(rest)-1] // the label that names the call
		response := responses[i].FunctionResponse
		response.Parts = append(response.Parts, imagePart(p))
	}
	return rest
}

func userParts(parts []llm.Part) []part {
	out := make([]part, len(parts))
	for i, p := range parts {
		switch {
		case p.Kind == llm.PartText:
			out[i].Text = &p.Text
		case takesImage(p):
			out[i] = imagePart(p)
		default:
			out[i].Text = new(noGIFText)
		}
	}
	return out
}

func takesImage(p llm.Part) bool { return p.Kind == llm.PartImage && p.MediaType != "image/gif" }

func imagePart(image llm.Part) part { return part{InlineData: &blob{image.MediaType, image.Data}} }
