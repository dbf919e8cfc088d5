package patch

import "agentrc/tools"

// aliases are what other agents call the tool.
var aliases = []string{"patch", "apply_diff"}

func adapt(_ string, args tools.Args) error {
	args.Rename("patch", "input", "patch_text", "diff", "content", "text")
	// Codex's models may pass the patch as they would to a command.
	words, found, err := tools.Take[[]string](args, "command", "cmd")
	if !found || err != nil {
		return err
	}
	if len(words) == 2 && words[0] == Name {
		words = words[1:]
	}
	if len(words) == 1 && args["patch"] == nil {
		tools.Set(args, "patch", words[0])
	} else {
		tools.Set(args, "command", words)
	}
	return nil
}
