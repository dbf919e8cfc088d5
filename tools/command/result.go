package command

import (
	"slices"
	"strings"
)

// Split takes a command's result apart for a person. It returns the command's own output, without the notes that
// follow it for the model, and in a few words how it ended, unless well. Logs store these in no other form.
func Split(result string) (output, trouble string) {
	var troubles []string
	for output = result; ; {
		start := strings.LastIndexByte(output, '\n') + 1
		words, isNote := readNote(output[start:])
		if !isNote {
			break
		}
		output = output[:max(start-1, 0)]
		// A status is the very last line. One further up is the command's own.
		troubles = append(troubles, words)
		if rest := output[strings.LastIndexByte(output, '\n')+1:]; strings.HasPrefix(rest, exitNote) {
			break
		}
	}
	troubles = slices.DeleteFunc(troubles, func(words string) bool { return words == "" })
	return output, strings.Join(troubles, " · ")
}

const exitNote = "[exit status "

func readNote(line string) (words string, isNote bool) {
	note, closed := strings.CutSuffix(line, "]")
	switch {
	case !closed:
		return "", false
	case strings.HasPrefix(note, exitNote):
		return "exit " + note[len(exitNote):], true
	case strings.HasPrefix(note, "[timed out after "):
		words, _, _ = strings.Cut(note[1:], " and ")
		return words, true
	case strings.HasPrefix(note, "["+Detached{}.Error()):
		return "in the background as " + strings.TrimPrefix(note, "["+Detached{}.Error()), true
	case note == "[interrupted":
		return "interrupted", true
	case strings.HasSuffix(note, sandboxAdvice):
		return "the sandbox may have stopped it", true
	}
	isRemark := strings.HasPrefix(note, "[Each call is a fresh shell.") ||
		strings.HasPrefix(note, "[timeout is in seconds;")
	return "", isRemark || note == "[no output"
}
