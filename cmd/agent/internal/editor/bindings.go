package editor

// binding is what a key does while a message is being written. A key without one edits the line.
type binding struct {
	press func(*loop)
	// notTyping marks a key that holds no question back.
	notTyping bool
}

// emitting binds a key to an event.
func emitting(kind EventKind) binding {
	return binding{press: func(l *loop) { l.events.emit(Event{Kind: kind}) }, notTyping: true}
}

func defaultBindings() map[string]binding {
	newLine := binding{press: func(l *loop) { l.draft.insert("\n") }}
	return map[string]binding{
		keyEnter:      {press: (*loop).enter},
		keyNewline:    newLine,
		keyAltEnter:   newLine,
		keyUp:         {press: (*loop).up},
		keyDown:       {press: func(l *loop) { l.moveRow(l.painter().wrap(l.opts.Prompt, l.draft.text), +1) }},
		keyTab:        {press: (*loop).complete},
		keySearch:     {press: func(l *loop) { l.search = &search{match: -1} }},
		keyEditor:     {press: (*loop).editOutside},
		keyUndo:       {press: func(l *loop) { l.draft = l.undo.pop(l.draft) }},
		keyInterrupt:  {press: (*loop).interrupt, notTyping: true},
		keyEOF:        {press: (*loop).deleteOrLeave, notTyping: true},
		keyShiftTab:   emitting(NextMode),
		keyTasks:      emitting(Background),
		keyEscape:     emitting(Escape),
		keyPasteImage: emitting(PasteImage),
	}
}

func (l *loop) up() {
	if l.queued && len(l.draft.text) == 0 {
		l.events.emit(Event{Kind: EditQueued})
	} else {
		l.moveRow(l.painter().wrap(l.opts.Prompt, l.draft.text), -1)
	}
}

func (l *loop) interrupt() {
	if l.busy || len(l.draft.text) == 0 {
		l.interrupted = true
		l.events.emit(Event{Kind: Interrupt})
	} else {
		l.clearDraft()
	}
}

func (l *loop) deleteOrLeave() {
	if len(l.draft.text) == 0 {
		l.events.emit(Event{Kind: EOF})
	} else {
		l.fields.edit(&l.draft, key{code: keyDelete})
	}
}
