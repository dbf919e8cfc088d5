package llmtest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const geminiMethod = ":streamGenerateContent"

type geminiContent struct {
	Role  string
	Parts []geminiPart
}

type geminiPart struct {
	Text             *string
	Thought          bool
	ThoughtSignature string
	InlineData       *geminiBlob
	FunctionCall     *struct {
		ID, Name string
		Args     json.RawMessage
	}
	FunctionResponse *struct {
		ID, Name string
		Response struct{ Output, Error string }
		Parts    []struct{ InlineData geminiBlob }
	}
}

type geminiBlob struct{ MIMEType, Data string }

type geminiThinking struct {
	IncludeThoughts bool
	ThinkingLevel   string
	ThinkingBudget  *int
}

type geminiBody struct {
	Contents          []geminiContent
	SystemInstruction geminiContent
	Tools             []struct {
		FunctionDeclarations []struct {
			Name, Description    string
			ParametersJSONSchema json.RawMessage
		}
	}
	ToolConfig       struct{ FunctionCallingConfig struct{ Mode string } }
	SafetySettings   []struct{ Category, Threshold string }
	GenerationConfig struct {
		MaxOutputTokens, Seed, TopK int
		Temperature, TopP           float64
		ThinkingConfig              *geminiThinking
	}
}

// readGemini refuses an unknown field at any level, as the service does.
func readGemini(r *Request) error {
	_, model, _ := strings.Cut(r.URL.Path, "/models/")
	r.Model = strings.TrimSuffix(model, geminiMethod)
	r.require(!strings.Contains(r.Model, "/"), "unexpected model name format")
	r.require(r.Header.Get("Authorization") == "", "a key in Authorization is taken for an OAuth token")
	var body geminiBody
	if err := decodeStrictly(r.Body, &body); err != nil {
		return err
	}
	r.checkGeminiThinking(body.GenerationConfig.ThinkingConfig)
	mode := body.ToolConfig.FunctionCallingConfig.Mode
	r.require(slices.Contains([]string{"", "AUTO", "ANY", "NONE", "VALIDATED"}, mode), "invalid calling mode %q", mode)
	for _, tool := range body.Tools {
		r.require(len(tool.FunctionDeclarations) > 0, "a tool has no declarations")
		for _, function := range tool.FunctionDeclarations {
			r.require(strings.IndexAny(function.Name, "0123456789-") != 0, "invalid function name %q", function.Name)
			r.addTool(function.Name, function.Description, function.ParametersJSONSchema)
		}
	}
	for _, part := range body.SystemInstruction.Parts {
		r.addSystem(r.geminiText(part))
	}
	// Signatures are demanded only in the current turn, which starts with the user's last words.
	turnStart := 0
	for i, content := range body.Contents {
		if content.Role == "user" && !slices.ContainsFunc(content.Parts, geminiPart.isResponse) {
			turnStart = i
		}
	}
	called := map[string]string{}
	for i, content := range body.Contents {
		r.require(len(content.Parts) > 0, "contents.parts must not be empty")
		if content.Role == "model" {
			r.require(i > 0, "a model turn must come after a user turn")
			r.require(i < len(body.Contents)-1, "requests ending with a model turn are not supported")
			r.addGeminiReply(content.Parts, i > turnStart, called)
		} else {
			r.require(content.Role == "user", "please use a valid role: user, model")
			r.addGeminiUser(content.Parts, called)
		}
	}
	return nil
}

func (p geminiPart) isResponse() bool { return p.FunctionResponse != nil }

func (r *Request) isGemini2() bool { return strings.HasPrefix(r.Model, "gemini-2.") }

func (r *Request) checkGeminiThinking(config *geminiThinking) {
	if config == nil {
		return
	}
	r.require(!strings.HasPrefix(r.Model, "gemini-2.0"), "thinking is not supported by this model")
	r.checkEffort(config.ThinkingLevel, "MINIMAL", "LOW", "MEDIUM", "HIGH", "XHIGH")
	r.require(config.ThinkingLevel == "" || !r.isGemini2(), "thinking level is not supported for this model")
	if config.ThinkingBudget == nil {
		return
	}
	r.require(config.ThinkingLevel == "", "only one of thinking budget and thinking level can be set")
	least, most := 0, 24576
	if strings.Contains(r.Model, "-pro") {
		least, most = 128, 32768
	}
	budget := *config.ThinkingBudget
	r.require(budget == -1 || least <= budget && budget <= most, "the thinking budget %d is invalid", budget)
	r.require(budget != 0 || !config.IncludeThoughts, "include_thoughts is only enabled when thinking is enabled")
}

func (r *Request) geminiText(part geminiPart) string {
	if part.Text == nil {
		r.refuse("a part's data must have one initialized field")
		return ""
	}
	r.require(*part.Text != "" || part.ThoughtSignature != "", "a part has an empty text parameter")
	return *part.Text
}

func (r *Request) geminiImage(blob geminiBlob) piece {
	r.require(blob.MIMEType != "image/gif", "unsupported MIME type: image/gif")
	return piece{mediaType: blob.MIMEType, image: blob.Data}
}

// addGeminiUser is given the name of each call so far, by its id.
func (r *Request) addGeminiUser(parts []geminiPart, called map[string]string) {
	var content []piece
	for _, part := range parts {
		switch {
		case part.isResponse():
			response := part.FunctionResponse
			r.require(response.Name == called[response.ID], "function response %q has the wrong name", response.ID)
			r.require(len(response.Parts) == 0 || !r.isGemini2(), "multimodal function responses are not supported")
			r.addResult(response.ID, cmp.Or(response.Response.Output, response.Response.Error))
			for _, inner := range response.Parts {
				image := r.geminiImage(inner.InlineData)
				r.addImage(image.mediaType, image.image)
			}
		case part.InlineData != nil:
			content = append(content, r.geminiImage(*part.InlineData))
		default:
			content = append(content, piece{text: r.geminiText(part)})
		}
	}
	r.require(len(content) == 0 || len(content) == len(parts), "a turn of function responses has other parts")
	r.addUser(content)
}

func (r *Request) addGeminiReply(parts []geminiPart, current bool, called map[string]string) {
	mustSign := current && !r.isGemini2()
	for _, part := range parts {
		signature := part.ThoughtSignature
		valid := []string{"", "skip_thought_signature_validator", r.signForGemini()}
		r.require(slices.Contains(valid, signature), "corrupted thought signature")
		r.write("signature", signature)
		call := part.FunctionCall
		switch {
		case call != nil:
			r.require(signature != "" || !mustSign, "function call is missing a thought_signature")
			mustSign = false
			called[call.ID] = call.Name
			r.addCall(call.ID, call.Name, string(call.Args))
		case part.Thought:
			r.addReasoning(r.geminiText(part))
		default:
			r.addAssistant(r.geminiText(part))
		}
	}
}

// signForGemini makes a signature that holds for this model on both of Google's APIs.
func (r *Request) signForGemini() string {
	return (&Request{API: Gemini, Model: r.Model}).sign("")
}
