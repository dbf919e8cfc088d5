package dsl

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/internal/suggest"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
)

func (b *Builder) use(c *luaarg.Call) int {
	f := c.Fields(c.Table("the argument", c.L.Get(1)), reference.Use.Keys()...)
	b.setOptions(c, f.Values, []string{"provider", "model", "reasoning_effort"})
	if !f.Has("api_key") && !f.Has("base_url") {
		return 0
	}
	if f.String("provider") == "" {
		c.Fail("api_key and base_url need provider beside them, so that a key goes to no other service")
	}
	endpoint, _ := b.endpoint(providers.Canonical(f.String("provider")))
	// A key from another file was given for another address.
	if f.Has("base_url") && fileOf(endpoint.Source) != fileOf(c.Where) {
		endpoint.Key, endpoint.ForgetKey, endpoint.Headers, endpoint.HeadersFor = nil, nil, nil, nil
	}
	endpoint.Source = c.Where
	b.setAccess(f, &endpoint)
	b.cfg.Providers = replace(b.cfg.Providers, endpoint, endpointName)
	return 0
}

func endpointName(endpoint llm.Endpoint) string { return endpoint.Name }

func (b *Builder) endpoint(name string) (llm.Endpoint, bool) {
	if i := slices.IndexFunc(b.cfg.Providers, func(e llm.Endpoint) bool { return e.Name == name }); i >= 0 {
		return b.cfg.Providers[i], true
	}
	return llm.Endpoint{Name: name}, false
}

func (b *Builder) provider(c *luaarg.Call, name string, table *lua.LTable) {
	f := c.Fields(table, reference.Provider.Keys()...)
	if name == "" || strings.ContainsAny(name, "/ \t\n") {
		c.Fail("the name must be one word with no slash")
	}
	endpoint := llm.Endpoint{
		Name: providers.Canonical(name), API: llm.API(f.String("api")),
		ContextWindow: int(f.Amount("context_window")), MaxOutput: int(f.Amount("max_output")), Source: c.Where,
	}
	// What `use` gave earlier in this file was meant for this block. A key from
	// another file was given for another address.
	earlier, found := b.endpoint(endpoint.Name)
	if found && (fileOf(earlier.Source) == fileOf(c.Where) || !f.Has("base_url")) {
		endpoint.Key, endpoint.ForgetKey, endpoint.BaseURL = earlier.Key, earlier.ForgetKey, earlier.BaseURL
	}
	b.setAccess(f, &endpoint)
	if function, computed := f.Get("headers").(*lua.LFunction); computed {
		endpoint.HeadersFor = b.headersFrom(function)
	} else {
		endpoint.Headers = f.StringMap("headers")
	}
	for _, secret := range endpoint.Secrets() {
		b.options.Launcher.Withhold(secret)
	}

	apis := []string{
		string(llm.APIChat), string(llm.APIResponses), string(llm.APIMessages), string(llm.APIGemini), string(llm.APIOllama),
	}
	if f.Has("api") && !slices.Contains(apis, f.String("api")) {
		c.AtKey("api").Check(suggest.Unknown("api", f.String("api"), apis))
	}
	endpoint.Price = readPrice(c, f)
	if f.Has("models") {
		endpoint.Models = readModels(c.AtKey("models"), f.Subtable("models"))
	}
	if function, computed := f.Get("body").(*lua.LFunction); computed {
		endpoint.BodyFor = b.bodyFrom(function)
	} else if f.Has("body") {
		body, err := host.ToJSON(f.L, f.Subtable("body"))
		if err != nil || json.Unmarshal(body, &endpoint.Body) != nil {
			c.AtKey("body").Fail("body must be a table of named fields that JSON can hold")
		}
	}
	b.cfg.Providers = replace(b.cfg.Providers, endpoint, endpointName)
}

func readModels(c *luaarg.Call, table *lua.LTable) map[string]llm.Info {
	models := map[string]llm.Info{}
	table.ForEach(func(key, value lua.LValue) {
		id, named := key.(lua.LString)
		if !named {
			c.Fail(`models must be keyed by id, as in models = { ["ID"] = { context_window = 65536 } }`)
		}
		f := c.Fields(c.Table(string(id), value), reference.Model.Keys()...)
		models[string(id)] = llm.Info{
			ContextWindow: int(f.Amount("context_window")),
			MaxOutput:     int(f.Amount("max_output")),
			Price:         readPrice(c, f),
		}
	})
	return models
}

// readPrice returns nil if f has no price.
func readPrice(c *luaarg.Call, f luaarg.Fields) *llm.Price {
	if !f.Has("price") {
		return nil
	}
	price := c.AtKey("price").Fields(f.Subtable("price"), reference.Price.Keys()...)
	if !price.Has("input") || !price.Has("output") {
		price.Fail("price needs input and output, in dollars per million tokens")
	}
	// Cached tokens with no price of their own cost what others do, not nothing.
	orInput := func(key string) float64 {
		if price.Has(key) {
			return price.Amount(key)
		}
		return price.Amount("input")
	}
	return &llm.Price{
		Input: price.Amount("input"), Output: price.Amount("output"),
		CacheRead: orInput("cache_read"), CacheWrite: orInput("cache_write"),
	}
}

func fileOf(where string) string { return where[:max(0, strings.LastIndexByte(where, ':'))] }

// setAccess reads base_url and api_key, if they are there.
func (b *Builder) setAccess(f luaarg.Fields, endpoint *llm.Endpoint) {
	if f.Has("base_url") {
		endpoint.BaseURL = f.String("base_url")
		if err := providers.CheckURL(endpoint.BaseURL); err != nil {
			f.AtKey("base_url").Fail("base_url: %v", err)
		}
	}
	switch key := f.Get("api_key").(type) {
	case *lua.LNilType:
	case lua.LString:
		if text := strings.TrimSpace(string(key)); text != "" {
			b.options.Launcher.Withhold(text)
			endpoint.Key = func(context.Context) (string, error) { return text, nil }
			endpoint.ForgetKey = nil
		}
	case *lua.LFunction:
		// The key is not known until it is needed, by when a server may have started.
		b.options.Launcher.WithholdName(strings.ToUpper(strings.ReplaceAll(endpoint.Name, "-", "_")) + "_API_KEY")
		computed := &computedKey{builder: b, function: key, where: f.AtKey("api_key").Where}
		endpoint.Key, endpoint.ForgetKey = computed.get, computed.forget
	default:
		f.AtKey("api_key").WrongType("api_key", "a string or a function", key)
	}
}
