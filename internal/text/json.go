package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Limits on JSON from outside.
const (
	// MaxNesting keeps parsers within the stack, whose overflow Go cannot catch.
	MaxNesting = 1000
	// MaxValues bounds the memory of a decoded document: three bytes can become hundreds.
	MaxValues = 1_000_000
)

// ErrTooDeep refuses JSON that is past MaxNesting.
var ErrTooDeep = fmt.Errorf("the nesting is deeper than %d levels", MaxNesting)

// Unmarshal decodes a JSON file however an editor saved it. Its error has the line.
func Unmarshal[T any](raw []byte, value *T) error {
	data := UTF8(raw)
	err := json.Unmarshal(data, value)
	var offset int64
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		offset = syntax.Offset
	} else if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		offset = mismatch.Offset
	} else {
		return err
	}
	before := data[:min(max(0, int(offset)-1), len(data))]
	return fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
}

// CheckJSON refuses JSON, with or without comments, that is too deep or has too
// many values to be parsed safely. It leaves other faults for the parser to find.
func CheckJSON(data []byte, maxValues int) error {
	depth, values := 0, 1
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '/':
			i += commentLength(data[i:]) - 1
		case '[', '{':
			depth, values = depth+1, values+1
		case ']', '}':
			depth--
		case ',':
			values++
		}
		if depth > MaxNesting {
			return ErrTooDeep
		}
	}
	if values > maxValues {
		return fmt.Errorf("the JSON holds more than %d values", maxValues)
	}
	return nil
}

func commentLength(data []byte) int {
	closer := "\n"
	if bytes.HasPrefix(data, []byte("/*")) {
		closer = "*/"
	} else if !bytes.HasPrefix(data, []byte("//")) {
		return 1
	}
	_, rest, _ := bytes.Cut(data[2:], []byte(closer))
	return len(data) - len(rest)
}
