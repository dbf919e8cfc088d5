package dsl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/host"
	"agentrc/tools"
	"agentrc/tools/files/picture"
)

// maxImages keeps one result from filling the window.
const maxImages = 8

// resultOf reads what a tool or a wrapper returns: a value, a reason for failing, and images.
func resultOf(L *lua.LState, results []lua.LValue) (tools.Result, error) {
	if failure := failureIn(results); failure != nil {
		return tools.Failure(failure.Error()), nil
	}
	text, err := textOf(L, results)
	if err != nil {
		return tools.Result{}, err
	}
	result := tools.Text(cmp.Or(text, "(no output)"))
	if len(results) > 2 && results[2].Type() == lua.LTTable {
		result.Images, err = imagesOf(L, results[2])
	}
	return result, err
}

func imagesOf(L *lua.LState, list lua.LValue) ([]tools.Image, error) {
	var images []tools.Image
	encoded, err := host.ToJSON(L, list)
	if err != nil || string(encoded) != "{}" && json.Unmarshal(encoded, &images) != nil {
		return nil, errors.New("the third result must be a list of images, each with its data in base64")
	}
	if len(images) > maxImages {
		return nil, fmt.Errorf("a result may have %d images, not %d", maxImages, len(images))
	}
	for i, image := range images {
		// A provider would refuse every later request for one bad image.
		images[i], _, err = picture.Fit(bytes.NewReader(image.Data))
		if err != nil {
			return nil, fmt.Errorf("image %d cannot be shown: %w", i+1, err)
		}
	}
	return images, nil
}

// failureIn reads Lua's way of failing: nil and a reason.
func failureIn(results []lua.LValue) error {
	if lua.LVIsFalse(first(results)) && len(results) > 1 && results[1] != lua.LNil {
		return errors.New(results[1].String())
	}
	return nil
}

// textOf gives a string as it is and anything else as JSON.
func textOf(L *lua.LState, results []lua.LValue) (string, error) {
	if err := failureIn(results); err != nil {
		return "", err
	}
	value := first(results)
	if text, ok := value.(lua.LString); ok || value == lua.LNil {
		return string(text), nil
	}
	encoded, err := host.ToJSON(L, value)
	if err != nil {
		return "", fmt.Errorf("the returned value cannot be shown: %w", err)
	}
	return string(encoded), nil
}
