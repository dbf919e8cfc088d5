package repl

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"agentrc/cmd/agent/internal/mention"
	"agentrc/internal/proc"
	"agentrc/tools/files/picture"
)

const (
	clipboardTimeout = 5 * time.Second
	maxClipboard     = 64 << 20
)

// pasteImage saves the clipboard's image until the prompt closes, and names it in the draft.
func (r *repl) pasteImage(ctx context.Context) {
	path, err := r.saveClipboard(ctx)
	if err != nil {
		r.warn(fmt.Errorf("no image was pasted: %w", err))
		return
	}
	defer os.Remove(path)
	r.input.Insert(mention.Of(path) + " ")
	<-ctx.Done()
}

func (r *repl) saveClipboard(ctx context.Context) (path string, err error) {
	image, err := r.readClipboard(ctx)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "pasted-*.png")
	if err != nil {
		return "", err
	}
	_, err = file.Write(image)
	err = errors.Join(err, file.Close())
	if err != nil {
		os.Remove(file.Name())
	}
	return file.Name(), err
}

// imageReader is the program that prints the clipboard's image.
func (r *repl) imageReader() []string {
	switch {
	case r.getenv("WAYLAND_DISPLAY") != "":
		return []string{"wl-paste", "--type", "image/png"}
	case runtime.GOOS == "darwin":
		return []string{"osascript", "-e", "the clipboard as «class PNGf»"}
	default:
		return []string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}
	}
}

func (r *repl) readClipboard(ctx context.Context) ([]byte, error) {
	output := &proc.Head{Limit: maxClipboard}
	job := proc.Job{Argv: r.imageReader(), Stdout: output, Timeout: clipboardTimeout}
	_, err := r.host.Config().Launcher.Run(ctx, job)
	image := []byte(output.String())
	if digits, isAppleScript := strings.CutPrefix(output.String(), "«data PNGf"); isAppleScript {
		image, err = hex.DecodeString(strings.TrimRight(digits, "»\n"))
	}
	switch {
	case output.Cut():
		return nil, fmt.Errorf("it has over %d MB", maxClipboard>>20)
	case err != nil:
		return nil, err
	case !picture.Is(image):
		return nil, errors.New("the clipboard has none, or is out of reach, as it is over SSH")
	}
	return image, nil
}
