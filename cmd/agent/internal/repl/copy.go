package repl

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const copyTimeout = 2 * time.Second

// Copy implements frontend.Clipboard. It uses a program of the desktop if one works, and else asks the terminal.
func (t *Terminal) Copy(ctx context.Context, text string) (sure bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, copyTimeout)
	defer cancel()
	for _, argv := range t.copyPrograms() {
		// Not through the launcher, which would end the process that stays behind to serve the clipboard.
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdin, cmd.Env, cmd.WaitDelay = strings.NewReader(text), t.childEnviron(), copyTimeout
		if err := cmd.Run(); err == nil {
			return true, nil
		}
	}
	open := t.current()
	if open == nil || !t.redraws {
		return false, errors.New("there is no clipboard here; /export writes the conversation to a file")
	}
	const setClipboard = "\x1b]52;c;%s\a"
	open.Suspend(func() { _, err = fmt.Fprintf(t.out, setClipboard, base64.StdEncoding.EncodeToString([]byte(text))) })
	return false, err
}

// copyPrograms lists what may reach the user's clipboard. Over SSH, that is not this machine's.
func (t *Terminal) copyPrograms() (programs [][]string) {
	if t.getenv("SSH_CONNECTION") != "" {
		return nil
	}
	if runtime.GOOS == "darwin" {
		programs = append(programs, []string{"pbcopy"})
	}
	if t.getenv("WAYLAND_DISPLAY") != "" {
		programs = append(programs, []string{"wl-copy"})
	}
	if t.getenv("DISPLAY") != "" {
		programs = append(programs, []string{"xclip", "-selection", "clipboard"}, []string{"xsel", "--clipboard", "--input"})
	}
	return programs
}
