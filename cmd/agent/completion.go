package main

import (
	"embed"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentrc/agent/config"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/headless"
	"agentrc/permissions"
)

// The scripts only pass the typed words to agent completion words, and offer files if that prints nothing.
//
//go:embed completion
var completionScripts embed.FS

func (in *invocation) completion(args []string) (string, error) {
	if len(args) > 1 && args[0] == "words" {
		return strings.Join(in.complete(args[1:len(args)-1], args[len(args)-1]), "\n"), nil
	}
	script, err := completionScripts.ReadFile("completion/agent." + strings.Join(args, " "))
	if err != nil {
		return "", frontend.Usage(errors.New("name the shell: agent completion bash, zsh or fish"))
	}
	return string(script), nil
}

// complete lists what the word being typed may become, after the words before it.
func (in *invocation) complete(before []string, typed string) []string {
	var words, offers []string
	var awaiting *pflag.Flag
	for _, word := range before {
		flag := in.lookup(word)
		switch {
		case word == "=": // bash makes it a word of its own
		case awaiting != nil:
			awaiting = nil
		case flag == nil:
			words = append(words, word)
		case takesNextWord(flag, word):
			awaiting = flag
		}
	}
	switch {
	case awaiting != nil:
		offers = valuesOf(awaiting.Name)
	case strings.HasPrefix(typed, "-"):
		offers = in.flagNames()
	default:
		offers = wordsAfter(words)
	}
	return slices.DeleteFunc(slices.Compact(offers), func(offer string) bool { return !strings.HasPrefix(offer, typed) })
}

func valuesOf(flag string) (values []string) {
	switch flag {
	case "mode":
		for _, mode := range permissions.Modes() {
			values = append(values, string(mode))
		}
	case "provider":
		for _, provider := range providers.Builtins() {
			values = append(values, provider.Name)
		}
	case "reasoning-effort":
		values = config.Efforts()
	case "output":
		values = headless.Formats()
	}
	return values
}

// wordsAfter finds in the synopses the literal words that may follow these.
func wordsAfter(words []string) (next []string) {
	for _, way := range synopses() {
		call := strings.Fields(way.call)
		if len(call) <= len(words) || !slices.Equal(call[:len(words)], words) || call[len(words)] == "[flags]" {
			continue
		}
		if choices := strings.Trim(call[len(words)], "[]"); choices[0] >= 'a' && choices[0] <= 'z' {
			next = append(next, strings.Split(choices, "|")...)
		}
	}
	return next
}
