package dsl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/llm"
	"agentrc/lua/caller"
	"agentrc/lua/host"
)

// keyLifetime spares a password manager a call for every step, yet follows a key that rotates.
const keyLifetime = 5 * time.Minute

// computedKey is an api_key that is a function.
type computedKey struct {
	builder  *Builder
	function *lua.LFunction
	where    string

	mu      sync.Mutex
	key     string
	expires time.Time
}

func (k *computedKey) get(ctx context.Context) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Now().Before(k.expires) {
		return k.key, nil
	}
	err := k.builder.invoke(ctx, k.function, nil, func(_ *lua.LState, results []lua.LValue) error {
		text, _ := first(results).(lua.LString)
		k.key = strings.TrimSpace(string(text))
		if k.key == "" {
			return fmt.Errorf("%s: the api_key function must return the key as a string", k.where)
		}
		k.builder.options.Launcher.Withhold(k.key)
		k.expires = time.Now().Add(keyLifetime)
		return nil
	})
	return k.key, err
}

func (k *computedKey) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.expires = time.Time{}
}

// computeFields calls a function that returns named values, or nothing.
func (b *Builder) computeFields(
	ctx context.Context, function *lua.LFunction, args ...json.RawMessage,
) (fields map[string]json.RawMessage, err error) {
	// With an agent it could make a request, which would call it again.
	err = b.invoke(caller.With(ctx, nil), function, args, func(L *lua.LState, results []lua.LValue) error {
		if err := failureIn(results); err != nil {
			return err
		}
		encoded, err := host.ToJSON(L, first(results))
		if err == nil && json.Unmarshal(encoded, &fields) != nil {
			return errors.New("it must return a table of named values")
		}
		return err
	})
	return fields, err
}

func (b *Builder) bodyFrom(
	function *lua.LFunction,
) func(context.Context, json.RawMessage) (map[string]json.RawMessage, error) {
	return func(ctx context.Context, fields json.RawMessage) (map[string]json.RawMessage, error) {
		return b.computeFields(ctx, function, fields)
	}
}

func (b *Builder) headersFrom(function *lua.LFunction) func(context.Context) (map[string]string, error) {
	return func(ctx context.Context) (map[string]string, error) {
		fields, err := b.computeFields(ctx, function)
		headers := map[string]string{}
		for name, raw := range fields {
			value, ok := headerValue(raw)
			if !ok || strings.ContainsFunc(name+value, unicode.IsControl) {
				return nil, fmt.Errorf("%q must be one line of text, or a number", name)
			}
			headers[name] = value
		}
		for _, secret := range (llm.Endpoint{Headers: headers}).Secrets() {
			b.options.Launcher.Withhold(secret)
		}
		return headers, err
	}
}

// headerValue trims the newline that a command's output ends in.
func headerValue(raw json.RawMessage) (value string, ok bool) {
	if json.Unmarshal(raw, &value) == nil {
		return strings.TrimSpace(value), true
	}
	return string(raw), json.Unmarshal(raw, new(float64)) == nil
}
