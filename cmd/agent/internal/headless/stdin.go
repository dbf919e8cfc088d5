package headless

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentrc/cmd/agent/internal/frontend"
)

const (
	// maxPiped is more than the largest context window holds.
	maxPiped       = 10 << 20
	silenceTimeout = time.Second
)

// ReadPiped reads stdin as text, to its end. If it stays silent, stderr is told what is awaited.
func ReadPiped(ctx context.Context, stdin io.Reader, stderr io.Writer) (string, error) {
	type reading struct {
		text string
		err  error
	}
	firstByte, done := make(chan struct{}), make(chan reading, 1)
	go func() {
		buffered := bufio.NewReader(stdin)
		_, _ = buffered.Peek(1) // an error comes up again below
		close(firstByte)
		decoded := transform.NewReader(buffered, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
		text, err := io.ReadAll(io.LimitReader(decoded, maxPiped+1))
		done <- reading{string(text), err}
	}()
	spoke, silence := firstByte, time.After(silenceTimeout)
	for {
		select {
		case <-spoke:
			spoke, silence = nil, nil
		case <-silence:
			fmt.Fprintln(stderr, "agent: waiting for text on stdin; if there is none, add </dev/null")
		case <-ctx.Done():
			return "", ctx.Err()
		case piped := <-done:
			return piped.text, frontend.Usage(checkPiped(piped.text, piped.err))
		}
	}
}

func checkPiped(text string, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("reading stdin: %w", err)
	case len(text) > maxPiped:
		return fmt.Errorf("stdin holds more than %d MiB; save it in a file, which the agent can search", maxPiped>>20)
	case strings.ContainsRune(text, 0):
		return errors.New("stdin holds binary data, not text")
	default:
		return nil
	}
}
