package headless

import (
	"errors"
	"fmt"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/subagent"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/render"
	"agentrc/permissions/trust"
)

// Require makes the answer fit the JSON Schema in a file.
func (u *UI) Require(path string) error {
	raw, err := readSchema(path)
	if err != nil {
		return frontend.Usage(fmt.Errorf("--schema: %w", err))
	}
	u.schema, err = subagent.ParseSchemaFile(path, raw)
	if err != nil {
		return frontend.Usage(fmt.Errorf("--schema: %w", err))
	}
	return nil
}

func readSchema(path string) ([]byte, error) {
	if strings.HasPrefix(strings.TrimSpace(path), "{") {
		return nil, errors.New("give the name of a file that holds the schema")
	}
	return trust.ReadNamed(path)
}

// settleValue ends a run that has a schema. In text, stdout gets the value or nothing.
func (u *UI) settleValue(err error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	// A command that takes no turn answers by what it prints.
	if err == nil && u.value == nil {
		u.value, err = u.schema.Extract(u.held.String())
		if err != nil {
			err = UnfinishedError{event.Unmet, err}
		}
	}
	switch {
	case u.Format.IsJSON():
	case err == nil:
		_ = u.toStdout(append(u.value, '\n')) // Err reports it
	default:
		fmt.Fprint(u.Stderr, render.Safe(u.held.String()))
	}
	return err
}
