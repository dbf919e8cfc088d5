package tools

import (
	"io"

	"agentrc/internal/mask"
	"agentrc/internal/termtext"
)

// Capture takes a program's output, and passes it on as masked, plain text.
type Capture struct {
	stripper  *termtext.Stripper
	masked    *mask.Writer
	collapser *termtext.Collapser
}

// NewCapture starts a capture that the caller must Flush. kept must never fail.
// live, if not nil, also gets each drawing of a progress bar.
func (e *Env) NewCapture(kept, live io.Writer) *Capture {
	collapser := &termtext.Collapser{Out: kept}
	if !e.ForScript { // to a script, a carriage return may be data
		kept = collapser
	}
	// Escapes go first, since a colour in the middle of a secret would hide it from the mask.
	masked := e.Launcher.Secrets.Writer(tee{kept, live})
	return &Capture{&termtext.Stripper{Out: masked}, masked, collapser}
}

func (c *Capture) Write(p []byte) (int, error) { return c.stripper.Write(p) }

// Flush passes on a last line that has not ended.
func (c *Capture) Flush() {
	_ = c.stripper.Flush()
	_ = c.masked.Flush()
	_ = c.collapser.Flush()
}

// tee differs from io.MultiWriter in that a missing or failing display costs the model nothing.
type tee struct{ kept, live io.Writer }

func (t tee) Write(p []byte) (int, error) {
	if t.live != nil && len(p) > 0 {
		_, _ = t.live.Write(p)
	}
	return t.kept.Write(p)
}
