package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"golang.org/x/text/encoding/unicode"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// desk is an editor's buffers. As in Zed they have no CRs, and a write saves. This one is
// careless, though: it saves plain UTF-8, and never loads a file again by itself.
type desk struct {
	sync.Mutex
	buffers map[string]string
	// format, if set, is applied to each write. leavesUnsaved keeps writes off the disk, and refuses is a path that takes none.
	format        func(string) string
	leavesUnsaved bool
	refuses       string
}

func (r *rig) ideWithBuffers(buffers map[string]string, args ...string) *ide {
	e := r.ideWith(acp.ClientCapabilities{Fs: acp.FileSystemCapabilities{ReadTextFile: true, WriteTextFile: true}}, args...)
	e.desk = &desk{buffers: map[string]string{}}
	for name, text := range buffers {
		e.types(name, text)
	}
	return e
}

func (e *ide) types(name, text string) {
	e.desk.Lock()
	defer e.desk.Unlock()
	e.desk.buffers[e.r.path(name)] = text
}

func (e *ide) bufferA() string {
	e.desk.Lock()
	defer e.desk.Unlock()
	return e.desk.buffers[e.r.path("a")]
}

func (e *ide) ReadTextFile(_ context.Context, request acp.ReadTextFileRequest) (acp.ReadTextFileResponse, error) {
	e.desk.Lock()
	defer e.desk.Unlock()
	text, isOpen := e.desk.buffers[request.Path]
	if !isOpen {
		return acp.ReadTextFileResponse{}, errors.New("not in the project")
	}
	return acp.ReadTextFileResponse{Content: text}, nil
}

func (e *ide) WriteTextFile(_ context.Context, request acp.WriteTextFileRequest) (none acp.WriteTextFileResponse, _ error) {
	d, text := e.desk, request.Content
	d.Lock()
	defer d.Unlock()
	if request.Path == d.refuses {
		return none, errors.New("the buffer is locked")
	}
	if d.format != nil {
		text = d.format(text)
	}
	d.buffers[request.Path] = text
	if d.leavesUnsaved {
		return none, nil
	}
	return none, os.WriteFile(request.Path, []byte(text), 0o644)
}

func editsA(old, with string) llmtest.Step {
	return call("edit_file", "path", "a", "old_string", old, "new_string", with)
}

func patches(sections string) llmtest.Step {
	return call("apply_patch", "patch", "*** Begin Patch\n"+sections+"*** End Patch\n")
}

func TestACPEditsUnsavedTextAndKeepsTheFilesForm(t *testing.T) {
	t.Parallel()
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	forms := map[string]func(string) string{
		"plain": strings.Clone,
		"CRLF":  crlf,
		"BOM":   func(text string) string { return "\uFEFF" + text },
		"mixed": func(text string) string { return strings.Replace(text, "\n", "\r\n", 1) },
		"UTF-16": func(text string) string {
			raw, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return raw
		},
	}
	const saved, typed, edited = "é\none\nend\n", "é\none\ntyped\nend\n", "é\ntwo\ntyped\nend\n"
	changes := []llmtest.Step{editsA("one", "two"), writes("a", edited), patches("*** Update File: a\n@@\n-one\n+two\n")}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for i, change := range changes {
				r := newRig(t, call("read_file", "path", "a"), change, says("done"))
				r.write("a", form(saved))
				e := r.ideWithBuffers(map[string]string{"a": typed})
				e.desk.leavesUnsaved = i == 1
				e.willAnswer("y", "y")
				p := e.open()
				p.say("go")
				r.wantIn(r.last().ToolResults[0], "3\ttyped", "unsaved changes")
				r.wantNotIn(r.last().ToolResults[1], "changed")
				r.wantText(e.bufferA(), edited)
				r.wantText(r.read("a"), form(edited))
				p.say("/undo")
				r.wantText(r.read("a"), form(typed))
			}
		})
	}
}

func TestACPLosesNoUnsavedText(t *testing.T) {
	t.Parallel()
	for want, step := range map[string]llmtest.Step{
		"changed since you last read it": writes("a", "new\n"),
		"so it was not deleted":          call("delete_file", "path", "a"),
		"which this call would lose":     patches("*** Update File: a\n*** Move to: b\n@@\n-one\n+two\n"),
	} {
		r := newRig(t, call("read_file", "path", "a"), says("read"), step, says("done"))
		r.write("a", "one\n")
		e := r.ideWithBuffers(map[string]string{"a": "one\n"}, "--mode", "edit")
		p := e.open()
		p.say("read")
		e.types("a", "one\ntyped\n")
		p.say("go")
		r.wantIn(r.last().ToolResults[1], want)
		r.wantText(e.bufferA()+r.read("a")+r.read("b"), "one\ntyped\none\n")
	}
}

func TestACPUndoLeavesAFileThatIsBeingTypedIn(t *testing.T) {
	t.Parallel()
	r := newRig(t, editsA("one", "two"), says("done"))
	r.write("a", "one\n")
	e := r.ideWithBuffers(map[string]string{"a": "one\n"}, "--mode", "edit")
	p := e.open()
	p.say("go")
	r.wantText(e.bufferA(), "two\n")
	e.types("a", "two\ntyped\n")
	e.willAnswer("y")
	p.say("/undo")
	r.wantIn(asJSON(e.questions()), "unsaved changes in the editor")
	r.wantText(r.read("a"), "two\n")
}

func TestACPTellsABufferThatIsBehindFromAnUnsavedOne(t *testing.T) {
	t.Parallel()
	for buffer, want := range map[string][2]string{
		"one\n":        {"Edited", "two\nby a command\n"},
		"one\ntyped\n": {"has changed on the disk too", "one\nby a command\n"},
	} {
		r := newRig(t, call("read_file", "path", "a"), shell("echo by a command >>a"), editsA("one", "two"), says("done"))
		r.write("a", "one\n")
		e := r.ideWithBuffers(map[string]string{"a": buffer}, "--mode", "edit")
		e.willAnswer("y")
		e.open().say("go")
		r.wantIn(r.last().ToolResults[2], want[0])
		r.wantText(r.read("a"), want[1])
		r.wantText(e.bufferA(), buffer)
	}
}

func TestACPKeepsWhatACommandDidToAFileThatWasNeverRead(t *testing.T) {
	t.Parallel()
	const saved, changed = "one\nmid\nend\n", "one\nby a command\nlast\n"
	for _, c := range []struct{ buffer, said, want string }{
		{saved, "Edited", "two\nby a command\nlast\n"},
		{"one\nby a command\nend\n", "Edited", "two\nby a command\nlast\n"},
		{saved + "typed\n", "has changed on the disk too", changed},
		{"one\ntyped\nover\n", "has changed on the disk too", changed},
		{changed + "typed\n", "Edited", "two\nby a command\nlast\ntyped\n"},
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			r := newRig(t, shell(`printf 'one\nby a command\nend\n' >a`), shell(`printf 'one\nby a command\nlast\n' >a`),
				editsA("one", "two"), says("done"))
			r.write("a", saved)
			e := r.ideWithBuffers(map[string]string{"a": c.buffer}, "--mode", "edit")
			e.willAnswer("y", "y")
			e.open().say("go")
			r.wantIn(r.last().ToolResults[2], c.said)
			r.wantText(r.read("a"), c.want)
		})
	}
}

func TestACPEditsALineThatTheUserHasSavedAndChangedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, editsA("one", "two"), says("done"), editsA("end", "last"), says("done"))
	r.write("a", "one\nend\n")
	e := r.ideWithBuffers(map[string]string{"a": "one\nend\n"}, "--mode", "edit")
	p := e.open()
	p.say("go")
	r.write("a", "saved\nend\n")
	e.types("a", "typed\nend\n")
	p.say("go on")
	r.wantText(r.read("a"), "typed\nlast\n")
}

func TestACPAPatchLandsWhollyOrNotAtAllInBuffers(t *testing.T) {
	t.Parallel()
	r := newRig(t, patches("*** Update File: a\n@@\n-one\n+two\n*** Add File: c\n+c\n*** Update File: b\n@@\n-one\n+two\n"), says("done"))
	r.write("a", "one\n")
	r.write("b", "one\n")
	e := r.ideWithBuffers(map[string]string{"a": "one\ntyped\n", "b": "one\n"}, "--mode", "edit")
	e.desk.refuses = r.path("b")
	e.open().say("go")
	r.wantIn(r.last().ToolResults[0], "the buffer is locked")
	r.wantText(e.bufferA()+r.read("a")+r.read("b")+r.read("c"), "one\ntyped\none\ntyped\none\n")
}

func TestACPTellsTheModelOfFormatOnSave(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", "a"), editsA("one", "two"), writes("a", "three\n"), says("done"))
	r.write("a", "one\r\n")
	e := r.ideWithBuffers(map[string]string{"a": "one\n"}, "--mode", "edit")
	e.desk.format = strings.ToUpper
	e.open().say("go")
	r.wantIn(r.last().ToolResults[1], "changed further by the editor")
	r.wantIn(r.last().ToolResults[2], "not replaced")
	r.wantText(r.read("a"), "TWO\r\n")
}

func TestACPKeepsToTheDiskWhereABufferCouldMislead(t *testing.T) {
	t.Parallel()
	for saved, buffer := range map[string]string{
		"one caf\xe9\n": "one café\n",
		"one\rmore\n":   "one\nmore\n",
		"one " + strings.Repeat("x", 1<<20) + "\n": "one\n",
	} {
		r := newRig(t, editsA("one", "two"), says("done"))
		r.write("a", saved)
		e := r.ideWithBuffers(map[string]string{"a": buffer}, "--mode", "edit")
		e.open().say("go")
		r.wantText(r.read("a"), strings.Replace(saved, "one", "two", 1))
		r.wantNotIn(e.wire(), "fs/")
	}
}

func TestACPTakesAnEmptyBufferForNone(t *testing.T) {
	t.Parallel()
	r := newRig(t, editsA("one", "two"), says("done"))
	r.write("a", "one\n")
	r.ideWithBuffers(map[string]string{"a": ""}, "--mode", "edit").open().say("go")
	r.wantText(r.read("a"), "two\n")
}

func TestACPBuffersPassTheGateAndTheMask(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", ".env"), call("read_file", "path", ".env"), says("done"))
	r.write(".env", "COLOUR=blue\n")
	e := r.ideWithBuffers(map[string]string{".env": "COLOUR=red\nDB_PASSWORD=Xk29fj3Lq8zPw0aT\n"})
	e.willAnswer("n", "y")
	e.open().say("go")
	r.wantIn(r.last().ToolResults[1], "COLOUR=red", "DB_PASSWORD=")
	r.wantNotIn(r.last().ToolResults[1]+e.wire(), "Xk29fj3Lq8zPw0aT")
	beforeAnyRead, _, _ := strings.Cut(e.wire(), "fs/read_text_file")
	r.wantIn(beforeAnyRead, "declined")
}

func TestACPNamesABufferAsTheEditorDoes(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", "a"), says("done"))
	r.write("a", "saved\n")
	testkit.Must(t, os.Symlink(r.project, r.path("~/link")))
	r.ideWithBuffers(map[string]string{"~/link/a": "typed\n"}).openIn(r.path("~/link")).say("go")
	r.wantIn(r.last().ToolResults[0], "1\ttyped")
}
