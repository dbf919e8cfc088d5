package llmtest

import "encoding/json"

// geminiReply signs the first call, or else an empty part after the text, as Gemini 3 does.
func geminiReply(r *Request, step Step) []object {
	var events []object
	input, output := step.tokens(r)
	add := func(part, ending, usage object) {
		candidate := merged(object{"content": object{"role": "model", "parts": []object{part}}}, ending)
		usage = merged(object{"promptTokenCount": input}, usage)
		events = append(events, object{"candidates": []object{candidate}, "usageMetadata": usage, "modelVersion": r.Model})
	}
	var asked geminiBody
	_ = json.Unmarshal(r.Body, &asked) // readGemini has taken it
	if config := asked.GenerationConfig.ThinkingConfig; config != nil && config.IncludeThoughts {
		for _, piece := range step.pieces(step.Thinking) {
			add(object{"text": piece, "thought": true}, nil, nil)
		}
	}
	for _, piece := range step.pieces(step.Text) {
		add(object{"text": piece}, nil, nil)
	}
	signature := object{"thoughtSignature": r.signForGemini()}
	for _, call := range step.Calls {
		function := object{"name": call.Name, "args": call.parsed()}
		if !r.isGemini2() && !step.has(NoID) {
			function["id"] = newID("call")
		}
		add(merged(object{"functionCall": function}, signature), nil, nil)
		signature = nil
	}
	ending := object{"finishReason": step.finish("STOP", "STOP", "MAX_TOKENS", "SAFETY")}
	add(merged(object{"text": ""}, signature), ending, merged(object{"candidatesTokenCount": output}, step.Usage))
	return events
}

func geminiModels() object {
	return object{"models": []object{
		{"name": "models/embedding", "supportedGenerationMethods": []string{"embedContent"}},
		{"name": "models/" + ModelID, "supportedGenerationMethods": []string{"generateContent", "countTokens"}},
	}}
}
