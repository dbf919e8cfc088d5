package elicit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/text"
)

// maxAttempts ends a field that no answer satisfies.
const maxAttempts = 5

// ask sets the field's value, and asks again after one that will not do.
func (f *field) ask(ctx context.Context, user User) error {
	read := f.readTyped
	switch {
	case f.kind == "array":
		read = f.readSeveral
	case f.options != nil:
		read = f.readOne
	}
	for range maxAttempts {
		value, err := read(ctx, user)
		if err != nil {
			return err
		}
		problem := f.problemWith(value)
		if problem == nil {
			f.value = value
			return nil
		}
		user.Warn(fmt.Sprintf("%s: %s", f.label, strings.TrimPrefix(problem.Error(), "validating root: ")))
	}
	return fmt.Errorf("%s got no value that it accepts", f.label)
}

func (f *field) problemWith(value json.RawMessage) error {
	var number float64
	switch {
	case value == nil && f.required:
		return errors.New("it is required")
	case value == nil:
		return nil
	case f.options == nil && f.kind != "string" && json.Unmarshal(value, &number) != nil:
		return errors.New("it must be a number, such as 12")
	}
	return f.check(value)
}

func (f *field) title() string {
	if f.help == "" {
		return f.label
	}
	return fmt.Sprintf("%s (%s)", f.label, f.help)
}

// readTyped keeps the value if nothing is typed.
func (f *field) readTyped(ctx context.Context, user User) (json.RawMessage, error) {
	prompt := f.title()
	if f.value != nil {
		prompt += " [" + label(f.shown()) + "]"
	}
	typed, err := user.Input(ctx, prompt+": ")
	typed = strings.TrimSpace(typed)
	switch {
	case typed == "":
		return f.value, err
	case f.kind == "string":
		return text.JSON(typed), err
	}
	return json.RawMessage(typed), err
}

// readOne puts the present value first, so that Enter keeps it.
func (f *field) readOne(ctx context.Context, user User) (json.RawMessage, error) {
	options := slices.Clone(f.options)
	if !f.required {
		options = append(options, option{Title: "(leave it empty)"})
	}
	if at := slices.IndexFunc(options, f.has); at > 0 {
		options = slices.Concat(options[at:at+1], options[:at], options[at+1:])
	}
	var titles []string
	for _, o := range options {
		titles = append(titles, o.Title)
	}
	picked, err := user.Pick(ctx, f.title(), titles)
	if err != nil {
		return nil, err
	}
	return options[picked].Const, nil
}

// readSeveral lets the user tick and untick options until they are done.
func (f *field) readSeveral(ctx context.Context, user User) (json.RawMessage, error) {
	ticked := make([]bool, len(f.options))
	for i, o := range f.options {
		ticked[i] = f.has(o)
	}
	for {
		items, chosen := []string{"Done"}, []json.RawMessage{}
		for i, o := range f.options {
			box := "[ ] "
			if ticked[i] {
				box, chosen = "[x] ", append(chosen, o.Const)
			}
			items = append(items, box+o.Title)
		}
		picked, err := user.Pick(ctx, f.title(), items)
		switch {
		case err != nil:
			return nil, err
		case picked > 0:
			ticked[picked-1] = !ticked[picked-1]
		case len(chosen) == 0 && !f.required && f.value == nil:
			return nil, nil
		default:
			return text.JSON(chosen), nil
		}
	}
}
