package gemini

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"agentrc/agent/llm"
)

type envelope struct {
	Contents          json.RawMessage  `json:"contents"`
	SystemInstruction *content         `json:"systemInstruction,omitempty"`
	Tools             []tool           `json:"tools,omitempty"`
	GenerationConfig  generationConfig `json:"generationConfig"`
}

type tool struct {
	FunctionDeclarations []declaration `json:"functionDeclarations"`
}

type declaration struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// The older field, parameters, takes only a subset of OpenAPI.
	Schema json.RawMessage `json:"parametersJsonSchema"`
}

type generationConfig struct {
	MaxOutputTokens int            `json:"maxOutputTokens,omitempty"`
	ThinkingConfig  thinkingConfig `json:"thinkingConfig,omitzero"`
}

type thinkingConfig struct {
	IncludeThoughts bool   `json:"includeThoughts,omitempty"`
	Level           string `json:"thinkingLevel,omitempty"`
	Budget          *int   `json:"thinkingBudget,omitempty"`
}

func (p *provider) envelope(req llm.Request) envelope {
	e := envelope{GenerationConfig: generationConfig{MaxOutputTokens: p.maxOutput(req), ThinkingConfig: thinking(req)}}
	if req.System != "" {
		e.SystemInstruction = &content{Parts: []part{{Text: &req.System}}}
	}
	var declarations []declaration
	for _, t := range req.Tools {
		declarations = append(declarations, declaration{functionName(t.Name), t.Description, p.client.InlinedSchema(t)})
	}
	if len(declarations) > 0 {
		e.Tools = []tool{{declarations}}
	}
	return e
}

// maxOutput asks for all that the model can write. A limit taken from a similar model may be too high for it.
func (p *provider) maxOutput(req llm.Request) int {
	if info := req.Known(); p.client.MaxOutput == 0 && info.Like == "" {
		return info.MaxOutput
	}
	return p.client.MaxOutput
}

// functionName fits a tool's name to Gemini, where it must start with a letter or an underscore.
func functionName(name string) string {
	if first := rune(name[0]); first != '_' && !unicode.IsLetter(first) {
		return "_" + name
	}
	return name
}

// toolName undoes functionName.
func toolName(function string, tools []llm.Tool) string {
	if i := slices.IndexFunc(tools, func(t llm.Tool) bool { return functionName(t.Name) == function }); i >= 0 {
		return tools[i].Name
	}
	return function
}

// thinking always asks for the summary of the thoughts, which costs nothing more.
func thinking(req llm.Request) thinkingConfig {
	if isAnyOf(req.Model, "gemini-1.", "gemini-2.0", "gemini-2.5-flash-image", "gemma-3") {
		return thinkingConfig{} // these refuse any setting
	}
	config := thinkingConfig{IncludeThoughts: true}
	effort := req.FittedEffort()
	switch {
	case effort == "":
	case beforeGemini3(req.Model):
		config.Budget = new(budget(req.Model, effort))
		config.IncludeThoughts = *config.Budget > 0
	case len(req.Known().Efforts) == 0:
		config.Level = strings.ToUpper(llm.NearestEffort(effort, "low", "medium", "high"))
	default:
		config.Level = strings.ToUpper(llm.NearestEffort(effort, "minimal", "low", "medium", "high", "xhigh"))
	}
	return config
}

// budget turns an effort into the tokens that Gemini 2.5 may think for. Pro cannot be told not to think.
func budget(model, effort string) int {
	least, most := 0, 24_576
	if strings.Contains(model, "-pro") {
		least, most = 128, 32_768
	}
	switch effort {
	case "none":
		return least
	case "minimal":
		return 512
	case "low":
		return 2048
	case "medium":
		return 8192
	default:
		return most
	}
}

// beforeGemini3 is false for an alias such as gemini-flash-latest, and for any name still to come.
func beforeGemini3(model string) bool { return isAnyOf(model, "gemini-1.", "gemini-2.") }

func isAnyOf(model string, families ...string) bool {
	return slices.ContainsFunc(families, func(family string) bool { return strings.Contains(model, family) })
}
