package editor

import "strings"

// plainLines is the state of plain mode, in which the kernel edits and echoes
// the lines and nothing that was written can be taken back.
type plainLines struct {
	open      bool // the cursor is behind a prompt or typed text
	continued bool // the draft's earlier lines are right above
	stale     bool // the open line no longer shows what is being asked
	settling  bool // a line has just ended
}

// end finishes the open line, if there is one.
func (p *plainLines) end() string {
	open := p.open
	*p = plainLines{}
	if open {
		return "\n"
	}
	return ""
}

// kernelEchoes reports whether what is typed shows beside the output by itself.
// Piped output usually ends up on the same terminal, as with tee.
func (l *loop) kernelEchoes() bool {
	return l.tty.original != nil && !l.tty.outIsFile && (l.question == nil || !l.question.secret)
}

// press notes where a key's echo left the cursor. It drops the keys whose
// effect could not be shown.
func (p *plainLines) press(k key, kernelEchoes bool) key {
	switch k.code {
	case keyTab:
		k = key{code: keyText, text: "\t"}
	case keyText, keyPaste, keyEnter, keyDetails:
	case keyInterrupt, keyEOF:
		p.open = p.open || k.code == keyInterrupt && kernelEchoes // "^C"
		p.stale, p.settling = true, true
		return k
	default:
		return key{}
	}
	if kernelEchoes {
		p.open = k.code != keyEnter && !strings.HasSuffix(k.text, keyEnter)
		p.continued = true
	} else if k.code != keyText {
		p.stale = true
	}
	p.settling = true
	return k
}

// plainEcho records an input that the kernel's echo did not.
func (l *loop) plainEcho(prompt string, text []rune) {
	switch {
	case l.kernelEchoes():
	case l.lines.open && l.output.Len() == 0 && !strings.Contains(string(text), "\n"):
		l.lines.open = false
		l.print(l.painter().transcript("", text) + "\n")
	default:
		l.print(l.painter().transcript(prompt, text) + "\n")
	}
}

func (l *loop) openPlainQuestion() {
	l.tty.hideSecret(l.question)
	l.lines.stale, l.lines.settling = true, false
	if p := l.question.picker; p != nil {
		l.print(p.list())
	}
	if c := l.question.chooser; c != nil {
		l.question.prompt = l.openPlainDecision(c)
	}
}

// hideSecret turns the kernel's echo off while a secret is asked for, and on after.
func (t *tty) hideSecret(q *question) {
	if q != nil && q.secret {
		t.change(noEcho)
	} else {
		t.setModes(t.original)
	}
}

// plainFrame returns text, and then a prompt if one is wanted.
func (l *loop) plainFrame(text string) string {
	p := &l.lines
	// A prompt cannot be erased, so it waits a frame for a turn to start or for
	// more output.
	wait := p.settling || text != "" && l.question == nil
	if text != "" || p.stale {
		text = p.end() + text
	}
	p.settling = false
	switch {
	case wait:
		l.dirty = true
	case p.open, l.inputEnded:
	case l.question != nil:
		p.open = true
		return text + l.question.prompt
	case !l.busy && l.nextQuestion == nil:
		prompt := l.painter().transcript(l.opts.Prompt, l.draft.text)
		if p.continued {
			prompt = prompt[strings.LastIndexByte(prompt, '\n')+1:]
		}
		p.open = true
		return text + prompt
	}
	return text
}
