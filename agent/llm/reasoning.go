package llm

import "strings"

// Reasoning joins what the provider showed of the model's reasoning.
func (m Message) Reasoning() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == PartReasoning && part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}
