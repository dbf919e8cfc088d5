package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	pullMethod      = "textDocument/diagnostic"
	tsserverCommand = "typescript.tsserverRequest"

	// A server that publishes may do so in stages, so its report must have stood for a while.
	// One with no version gets longer, since it may be about an earlier text.
	settle, settleUnversioned = 150 * time.Millisecond, 750 * time.Millisecond
	// publishTimeout is how long an idle server may take to publish.
	publishTimeout = 10 * time.Second
)

var errSilent = errors.New("has reported nothing about the file; " +
	"some servers stay silent when it has no problems, but that is not certain")

// diagnose gives the problems in a document as it is now, or else an error.
func (c *client) diagnose(ctx context.Context, d *document) (items []diagnostic, err error) {
	switch {
	case c.takesPulls():
		items, err = c.pull(ctx, d)
	case slices.Contains(c.caps.Commands.Names, tsserverCommand):
		items, err = c.askTSServer(ctx, d)
	default:
		items, err = c.awaitPush(ctx, d)
	}
	items = slices.Clone(items)
	for i := range items {
		items[i].Severity = min(max(items[i].Severity, severityError), severityHint)
	}
	slices.SortStableFunc(items, func(a, b diagnostic) int {
		return cmp.Or(a.Severity-b.Severity, a.Range.Start.compare(b.Range.Start))
	})
	return items, err
}

func (p position) compare(other position) int {
	return cmp.Or(p.Line-other.Line, p.Character-other.Character)
}

func (c *client) takesPulls() bool { return offered(c.caps.Diagnostics) || c.handler.takesPulls() }

func (c *client) pull(ctx context.Context, d *document) ([]diagnostic, error) {
	var answer *struct{ Items []diagnostic }
	if err := c.call(ctx, pullMethod, d.params(), &answer); err != nil {
		return nil, err
	}
	if answer == nil {
		return nil, fmt.Errorf("%s %w", c.Name, errSilent)
	}
	return answer.Items, nil
}

func (c *client) awaitPush(ctx context.Context, d *document) ([]diagnostic, error) {
	// Servers do not publish again what has not changed, but do for a document that is opened.
	if d.openedIn != c.generation {
		c.closeDocument(d)
		// Closing clears its report. The refusal of an unknown request comes after that.
		brief, cancel := context.WithTimeout(ctx, settleUnversioned)
		_ = c.conn.Call(brief, "$/ping", struct{}{}, nil)
		cancel()
		c.track(d)
	}
	var latest report
	quiet := d.opened
	err := c.await(ctx, func() bool {
		var versioned bool
		latest, versioned = c.handler.latest(d.path)
		switch {
		case c.takesPulls():
			return true
		case !c.handler.idle():
			quiet = time.Now()
			return false
		case latest.at.IsZero():
			return time.Since(quiet) > min(publishTimeout, c.timeout()/2)
		case versioned:
			return time.Since(latest.at) > settle
		default:
			return time.Since(latest.at) > settleUnversioned
		}
	})
	switch {
	case err != nil:
		return nil, err
	case c.takesPulls():
		return c.pull(ctx, d)
	case latest.at.IsZero():
		return nil, fmt.Errorf("%s %w", c.Name, errSilent)
	}
	return latest.items, nil
}

// askTSServer goes round typescript-language-server's reports, which have no
// version, and start with an empty one for a file whose syntax is right.
func (c *client) askTSServer(ctx context.Context, d *document) (items []diagnostic, _ error) {
	type place struct{ Line, Offset int }
	for _, request := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync", "suggestionDiagnosticsSync"} {
		var answer struct {
			Success bool
			Body    []struct {
				Start, End     place
				Text, Category string
				Code           json.RawMessage
			}
		}
		name, file := fmt.Appendf(nil, "%q", request), fmt.Appendf(nil, `{"file":%q}`, uriOf(d.path))
		params := command{tsserverCommand, []json.RawMessage{name, file}}
		if err := c.call(ctx, "workspace/executeCommand", params, &answer); err != nil {
			return nil, err
		}
		if !answer.Success {
			return nil, fmt.Errorf("%s could not check the file", c.Name)
		}
		for _, found := range answer.Body {
			item := diagnostic{Message: found.Text, Code: found.Code, Source: "typescript"}
			item.Range.Start = position{found.Start.Line - 1, found.Start.Offset - 1}
			item.Range.End = position{found.End.Line - 1, found.End.Offset - 1}
			item.Severity = slices.Index([]string{"error", "warning", "message", "suggestion"}, found.Category) + 1
			items = append(items, item)
		}
	}
	return items, nil
}
