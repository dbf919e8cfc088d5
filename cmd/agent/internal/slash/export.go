package slash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/paths"
)

func exportCommand(_ context.Context, h *host.Host, name string) error {
	var past []event.Event
	for ev, err := range h.Session().Log().Events() {
		if err != nil {
			return err
		}
		past = append(past, ev)
	}
	exchanges := transcript.Exchanges(past)
	if len(exchanges) == 0 {
		return frontend.Usagef("there is no conversation to export yet")
	}
	name = cmp.Or(strings.Trim(name, `"'`), time.Now().Format("conversation-20060102-150405.md"))
	path := paths.Abs(h.Dirs.Dir, h.Dirs.Home, name)
	document := transcript.Markdown(h.Session().Title(), exchanges)
	err := writeNew(path, render.Safe(h.Secrets().Mask(document)))
	switch {
	case errors.Is(err, fs.ErrExist):
		return frontend.Usagef("%s already exists; give the name of a new file", h.Dirs.Show(path))
	case err != nil:
		return fmt.Errorf("cannot export: %w", err)
	}
	h.User.Notifyf("The conversation is in %s.", h.Dirs.Show(path))
	return nil
}

func writeNew(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func copyCommand(ctx context.Context, h *host.Host, _ string) error {
	clipboard, has := h.User.UI.(frontend.Clipboard)
	if !has {
		return frontend.Usagef("/copy needs a terminal")
	}
	for _, message := range slices.Backward(h.Agent().Recorder().Conversation().Messages) {
		answer := strings.TrimSpace(message.Text())
		if message.Role != llm.Assistant || answer == "" {
			continue
		}
		// Controls would act on the terminal into which they are pasted.
		sure, err := clipboard.Copy(ctx, render.Safe(answer))
		switch {
		case err != nil:
		case sure:
			h.User.Notifyf("The last answer is on the clipboard.")
		default:
			h.User.Notifyf("The last answer was sent to the terminal's clipboard. Some terminals ignore that.")
		}
		return err
	}
	return frontend.Usagef("there is no answer to copy yet")
}
