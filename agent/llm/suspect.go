package llm

import (
	"net/http"
	"slices"
	"strings"
)

// suspect names the kind of content whose removal may get a refused request
// accepted. Services do not always say that an image was the trouble.
func suspect(failure *Error, sent []Message) PartKind {
	holds := func(is func(Part) bool) bool {
		return slices.ContainsFunc(sent, func(message Message) bool { return slices.ContainsFunc(message.Parts, is) })
	}
	mayBlameImage := failure.Kind == ErrImage || failure.Kind == ErrRequest ||
		failure.Status == http.StatusRequestEntityTooLarge
	switch {
	case failure.Kind == ErrReasoning && holds(isSigned):
		return PartReasoning
	case blamesOrder(failure) && slices.ContainsFunc(sent, hasTextAfterResult):
		return TextAfterResult
	case mayBlameImage && holds(func(part Part) bool { return part.Kind == PartImage }):
		return PartImage
	default:
		return ""
	}
}

func isSigned(part Part) bool {
	return part.Kind == PartReasoning || len(part.Opaque) > 0 || part.GivenID != ""
}

// blamesOrder reports whether an error may be about the order of roles.
func blamesOrder(failure *Error) bool {
	said := strings.ToLower(failure.Message)
	namesTwo := strings.Contains(said, "tool") && (strings.Contains(said, "user") || strings.Contains(said, "assistant"))
	return failure.MayBlameForm() && (strings.Contains(said, "role") || namesTwo)
}

func hasTextAfterResult(message Message) bool {
	results, rest := message.SplitResults()
	return len(results) > 0 && len(rest) > 0
}

// remedy says what the next try does about a suspect.
func remedy(kind PartKind) string {
	if kind == TextAfterResult {
		return "putting a reply between the results and the next message"
	}
	return "leaving out the " + string(kind) + " content"
}
