package elicit

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"agentrc/internal/text"
)

// script is a user who gives these answers, and then backs out.
type script struct {
	answers []string
	saw     strings.Builder
}

func (s *script) Input(_ context.Context, prompt string) (string, error) {
	fmt.Fprintln(&s.saw, prompt)
	if len(s.answers) == 0 {
		return "", context.Canceled
	}
	answer := s.answers[0]
	s.answers = s.answers[1:]
	return answer, nil
}

func (s *script) Decide(ctx context.Context, title, body string, choices []Choice) (string, error) {
	return s.Input(ctx, fmt.Sprintln(title, body, choices))
}

func (s *script) Pick(ctx context.Context, title string, items []string) (int, error) {
	answer, err := s.Input(ctx, fmt.Sprintln(title, items))
	return max(0, slices.Index(items, answer)), err
}

func (s *script) Warn(text string) { fmt.Fprintln(&s.saw, text) }

func (s *script) Open(address string) { fmt.Fprintln(&s.saw, "opened", address) }

func formOf(properties string, required ...string) protocol.ElicitationParams {
	schema := fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s}`, properties, text.JSON(required))
	return protocol.ElicitationParams{Message: "Tell me", RequestedSchema: json.RawMessage(schema)}
}

func TestWhatTheUserSeesAndTheServerGets(t *testing.T) {
	const defaults = `"n":{"type":"number","default":1.5},"ok":{"type":"boolean","default":false},"s":{"type":"string","default":"x"}`
	page := func(address string) protocol.ElicitationParams {
		return protocol.ElicitationParams{Mode: "url", URL: address}
	}
	for name, c := range map[string]struct {
		params             protocol.ElicitationParams
		answers, saw, sent string
	}{
		"a confirmation":  {formOf(``), "y", `"s" asks for input Tell me`, `accept {}`},
		"declined":        {formOf(defaults), "n", "", `decline null`},
		"backed out":      {formOf(defaults), "e|2", "", `cancel null`},
		"defaults":        {formOf(defaults), "y", "n: 1.5\nok: no\ns: x", `accept {"n":1.5,"ok":false,"s":"x"}`},
		"defaults kept":   {formOf(defaults), "e||||y", "n [1.5]: ", `accept {"n":1.5,"ok":false,"s":"x"}`},
		"changed twice":   {formOf(defaults), `e|2|yes|a "b"|e|3|||y`, "", `accept {"n":3,"ok":true,"s":"a \"b\""}`},
		"a wrong default": {formOf(`"n":{"type":"integer","default":"x"}`), "y", "n: (empty)", `accept {}`},
		"required":        {formOf(`"a":{},"z":{"title":"Zed"}`, "z"), "e||1||y", "Zed: (required)\na: (empty) [{e Fill it in} {n", `accept {"z":"1"}`},
		"wrong numbers":   {formOf(`"n":{"type":"integer","maximum":9}`), "e|1,5|1.5|10|9|y", "must be a number", `accept {"n":9}`},
		"never right":     {formOf(`"s":{"minLength":9}`), "e|a|a|a|a|a", "", `decline null s got no value`},
		"a lookahead":     {formOf(`"s":{"pattern":"(?=a)"}`), "e|a|y", "", `accept {"s":"a"}`},
		"titled options":  {formOf(`"a":{"oneOf":[{"const":"r","title":"Red"}]},"b":{"enum":["x","y"],"enumNames":["X","Y"]}`), "e|Red|Y|y", "a: Red\nb: Y", `accept {"a":"r","b":"y"}`},
		"several":         {formOf(`"a":{"type":"array","items":{"enum":["x","y"]},"default":["x"]}`), "e|[ ] y|[x] x|Done|y", "", `accept {"a":["y"]}`},
		"nested":          {formOf(`"a":{"type":"object"}`), "", "", `decline null its form cannot be shown: a: a field cannot be of the type object`},
		"a page":          {page("https://аpple.example/x"), "y", "visit \"\\u0430pple.example\"", `accept null`},
		"a page opened":   {page("https://a.example/x"), "y", "opened https://a.example/x", `accept null`},
		"not a page":      {page("file://a/etc/passwd"), "y", "", `decline null what it wants opened is not`},
	} {
		user := &script{answers: strings.Split(c.answers, "|")}
		response, err := Request{Server: "s", ElicitationParams: c.params}.Ask(t.Context(), user)
		sent := fmt.Sprintf("%s %s %v", response.Action, text.JSON(response.Content), err)
		if !strings.HasPrefix(sent, c.sent) || !strings.Contains(user.saw.String(), c.saw) {
			t.Errorf("%s: sent %s, after:\n%s", name, sent, &user.saw)
		}
	}
}

// Whatever the form, the answer is JSON.
func FuzzForm(f *testing.F) {
	f.Add(`"a":{"type":"array","items":{"anyOf":[{"const":1},{}]},"default":[1]},"b":{"type":"number"}`, "e|Done|1e3|y")
	f.Add(`"a":{"oneOf":[{}]},"b":null`, "e|x|y|y")
	f.Fuzz(func(t *testing.T, properties, answers string) {
		fields, err := parseForm([]byte(`{"required":["a"],"properties":{` + properties + `}}`))
		if err != nil {
			return
		}
		user := &script{answers: strings.Split(answers, "|")}
		for _, field := range fields {
			_ = field.ask(t.Context(), user)
		}
		if _, err := json.Marshal(fields.values()); err != nil {
			t.Errorf("%s: %v", fields, err)
		}
	})
}
