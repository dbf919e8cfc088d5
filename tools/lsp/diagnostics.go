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

// diagnosis is the problems in a document. doubt, if set, is why there may be more.
type diagnosis struct {
	items []diagnostic
	doubt string
}

// diagnose gives the problems in a document as it is now, or else an error.
func (v *visit) diagnose(ctx context.Context, d *document) (found diagnosis, err error) {
	_, runsCargo := v.handler.cargoNow()
	switch {
	case runsCargo:
		found, err = v.askRustAnalyzer(ctx, d)
	case v.pullSuffices():
		found.items, err = v.pull(ctx, d)
	case slices.Contains(v.caps.Commands.Names, tsserverCommand):
		found.items, err = v.askTSServer(ctx, d)
	default:
		found.items, err = v.pushedAndPulled(ctx, d)
	}
	// Work that has long given no news is not waited for, but may yet find something.
	if doing := v.handler.busyWith(); doing != "" && !v.waitsForIndex && !v.pullSuffices() {
		found.doubt = cmp.Or(found.doubt, fmt.Sprintf("it is still busy (%s)", excerpt(doing)))
	}
	found.items = slices.Clone(found.items)
	for i, item := range found.items {
		found.items[i].Severity = min(max(item.Severity, severityError), severityHint)
	}
	slices.SortStableFunc(found.items, func(a, b diagnostic) int {
		return cmp.Or(a.Severity-b.Severity, a.Range.Start.compare(b.Range.Start))
	})
	return found, err
}

// isError takes a problem with no severity for one.
func (d diagnostic) isError() bool { return d.Severity <= severityError }

// union leaves out a pushed problem that was also pulled, perhaps in other words.
func union(pulled, pushed []diagnostic) []diagnostic {
	type key struct {
		start   position
		what    string
		isError bool
	}
	keyOf := func(d diagnostic) key { return key{d.Range.Start, cmp.Or(string(d.Code), d.Message), d.isError()} }
	known := map[key]bool{}
	for _, item := range pulled {
		known[keyOf(item)] = true
	}
	more := slices.DeleteFunc(slices.Clone(pushed), func(item diagnostic) bool { return known[keyOf(item)] })
	return append(more, pulled...)
}

func (p position) compare(other position) int {
	return cmp.Or(p.Line-other.Line, p.Character-other.Character)
}

func (c *client) takesPulls() bool { return offered(c.caps.Diagnostics) || c.handler.takesPulls() }

func (c *client) pullSuffices() bool { return c.pullsAll && c.takesPulls() }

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

// pushedAndPulled takes both, since a server may answer a pull from a quick analysis and push what a slower one finds.
func (c *client) pushedAndPulled(ctx context.Context, d *document) ([]diagnostic, error) {
	pushed, err := c.awaitPush(ctx, d)
	switch {
	case err != nil:
		return nil, err
	case c.takesPulls(): // it may have registered for them meanwhile
		pulled, err := c.pull(ctx, d)
		return union(pulled, pushed.items), err
	case pushed.at.IsZero():
		return nil, fmt.Errorf("%s %w", c.Name, errSilent)
	}
	return pushed.items, nil
}

// awaitPush returns an empty report if the server stays silent.
func (c *client) awaitPush(ctx context.Context, d *document) (report, error) {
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
		case c.pullSuffices():
			return true
		case !c.handler.idle():
			quiet = time.Now()
			return false
		case latest.at.IsZero() && c.takesPulls():
			return time.Since(quiet) > settleUnversioned
		case latest.at.IsZero():
			return time.Since(quiet) > min(publishTimeout, c.timeout()/2)
		case versioned:
			return time.Since(latest.at) > settle
		default:
			return time.Since(latest.at) > settleUnversioned
		}
	})
	return latest, err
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
