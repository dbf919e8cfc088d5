package main

import (
	"slices"
	"strings"
)

// fence takes the arguments from "mcp" or "plugin" on. It moves the program's own flags
// to the front, and fences the rest off for the subcommand to read.
func (in *invocation) fence(args []string) []string {
	var own, rest []string
	// In "add NAME make -C dir" the flag is meant for the server.
	marksServer := func(arg string) bool { return arg == "--" || strings.Contains(arg, "://") }
	bareCommand := args[0] == "mcp" && slices.Contains(args, "add") && !slices.ContainsFunc(args, marksServer)
	for len(args) > 0 && args[0] != "--" && !bareCommand {
		flag, taken := in.lookup(args[0]), 1
		if flag == nil || flag.Name == "help" {
			rest, args = append(rest, args[0]), args[1:]
			continue
		}
		if takesNextWord(flag, args[0]) {
			taken = 2
		}
		if taken > len(args) {
			return args // the flag's missing value is reported
		}
		own, args = append(own, args[:taken]...), args[taken:]
	}
	return slices.Concat(own, []string{"--"}, rest, args)
}
