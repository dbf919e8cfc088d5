package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"agentrc/internal/fingerprint"
	"agentrc/internal/notebook"
	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files/picture"
)

const (
	bufferSize = 64 << 10
	// noteRoom is kept free for the notes on how to page on, and on the kind of file.
	noteRoom = 400
	// maxCounted is the size of the largest file that is read to its end just to count its lines.
	maxCounted = 256 << 20
)

const (
	binaryFile = "%s is a binary file of %d bytes, starting %+q; inspect it with a command such as file, strings or xxd"
	legacyNote = "[This file is not UTF-8: \uFFFD stands for other bytes. See its text with " +
		"iconv -f ITS_ENCODING -t UTF-8. Edits keep those bytes, and can add only ASCII.]"
)

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"number of lines"`
	Column int    `json:"column,omitempty" jsonschema:"to go on in a cut line"`
}

func prepareRead(env *tools.Env, args readArgs) (tools.Action, error) {
	if args.Offset < 0 || args.Limit < 0 || args.Column < 0 {
		return tools.Action{}, errors.New("offset, limit and column cannot be negative")
	}
	target, err := NewTarget(env, args.Path)
	return tools.Action{
		Effects: permissions.Effects{Reads: []string{target.Path}},
		Subject: target.Name,
		Run: func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			result, err := read(ctx, target, args, execCtx)
			if err != nil && ctx.Err() != nil {
				err = ctx.Err()
			}
			return result, err
		},
	}, err
}

func read(ctx context.Context, target Target, args readArgs, execCtx tools.ExecContext) (tools.Result, error) {
	info, err := target.Find(execCtx.Hidden)
	if err == nil {
		err = safewrite.CheckRegular(target.Name, info)
	}
	if err != nil {
		return tools.Result{}, err
	}
	file, err := Open(target.Real)
	if err != nil {
		return tools.Result{}, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	format, head, err := SniffFile(file, nil)
	if err != nil {
		return tools.Result{}, err
	}

	// Stamped before reading, so a change made meanwhile counts as unseen.
	view := tools.View{Path: target.Real, Stamp: fingerprint.StampOf(info)}
	now, err := bufferAt(target.env, target.Real, info)
	if err != nil {
		return tools.Result{}, err
	}
	var content io.ReaderAt = file
	if now.state.HasUnsaved() {
		content, view.Stamp = bytes.NewReader(now.raw), now.stamp(view.Stamp)
	}
	var result tools.Result
	if isSavedOutput(target) && (!picture.Is(head) || filepath.Ext(target.Real) == ".txt") {
		format = Sniff(nil)
	}
	switch {
	case format.Binary && picture.Is(head):
		image, caption, err := picture.Fit(file)
		if err != nil {
			result.Text, result.Failed = fmt.Sprintf("%s cannot be shown: %v", target.Name, err), true
			break
		}
		result.Text, result.Images = fmt.Sprintf("%s: %s", target.Name, caption), []tools.Image{image}
		view = tools.WholeView(view.Path, view.Stamp)
	case format.Binary:
		result.Text = fmt.Sprintf(binaryFile, target.Name, info.Size(), head[:min(len(head), 16)])
		result.Failed = target.env.ForScript
	case target.env.ForScript:
		result.Text, view.Spans, err = readPlain(target, format.Reader(content), args)
		result.AddView(view)
		return result, err
	default:
		result.Text, view.Spans, err = readPage(target, format.Reader(content), args, info.Size(), now.note())
	}
	result.Text += target.nameNote()
	result.AddView(view)
	return result, err
}

// isSavedOutput also holds for the folders of other sessions, from which this one may have been forked.
func isSavedOutput(target Target) bool {
	own := target.env.OutputDir
	if own == "" {
		return false
	}
	sessions := paths.Resolve(filepath.Dir(filepath.Dir(own)))
	session, _, _ := strings.Cut(strings.TrimPrefix(target.Real, sessions+"/"), "/")
	return paths.Within(filepath.Join(sessions, session, filepath.Base(own)), target.Real)
}

// readPage gives numbered lines, for the model. remark follows them.
func readPage(target Target, text io.Reader, args readArgs, size int64, remark string) (string, []tools.Span, error) {
	note := ""
	if notebook.Named(target.Real) && size <= safewrite.MaxSize {
		raw, err := io.ReadAll(text)
		if err != nil {
			return "", nil, err
		}
		text = bytes.NewReader(raw)
		book, isNotebook := notebook.Parse(string(raw))
		if isNotebook {
			text, note = strings.NewReader(book.TextWithOutputs()), "[A notebook. "+notebook.Help+"]"
		}
	}
	var check utf8Check
	p := newPager(io.TeeReader(text, &check))
	p.room = target.env.OutputLimit - noteRoom - len(remark) - len(target.nameNote())
	p.mask = target.env.Launcher.Secrets.Mask
	page, err := p.page(args, size <= maxCounted)
	if check.failed(size <= maxCounted) && !isSavedOutput(target) {
		note = legacyNote
	}
	if note += remark; note != "" {
		page = strings.TrimSuffix(page, "\n") + "\n" + note
	}
	return page, p.spans, err
}
