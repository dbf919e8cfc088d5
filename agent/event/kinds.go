package event

// Kind implements Record.
func (Start) Kind() string { return "start" }

// Kind implements Record.
func (Setup) Kind() string { return "setup" }

// Kind implements Record.
func (Prompt) Kind() string { return "prompt" }

// Kind implements Record.
func (Note) Kind() string { return "note" }

// Kind implements Record.
func (Reply) Kind() string { return "reply" }

// Kind implements Record.
func (CallStart) Kind() string { return "call_start" }

// Kind implements Record.
func (CallEnd) Kind() string { return "call_end" }

// Kind implements Record.
func (Granted) Kind() string { return "granted" }

// Kind implements Record.
func (Undone) Kind() string { return "undone" }

// Kind implements Record.
func (Redone) Kind() string { return "redone" }

// Kind implements Record.
func (Reverted) Kind() string { return "reverted" }

// Kind implements Record.
func (Spent) Kind() string { return "spent" }

// Kind implements Record.
func (Goal) Kind() string { return "goal" }

// Kind implements Record.
func (Compacted) Kind() string { return "compacted" }

// Kind implements Record.
func (Withheld) Kind() string { return "withheld" }

// Kind implements Record.
func (Began) Kind() string { return "began" }

// Kind implements Record.
func (Workflow) Kind() string { return "workflow" }

// Kind implements Record.
func (Step) Kind() string { return "step" }

// Kind implements Record.
func (Changed) Kind() string { return "changed" }

// Kind implements Record.
func (Cleared) Kind() string { return "cleared" }

// Kind implements Record.
func (State) Kind() string { return "state" }

func (Start) payload()     {}
func (Setup) payload()     {}
func (Prompt) payload()    {}
func (Note) payload()      {}
func (Reply) payload()     {}
func (CallStart) payload() {}
func (CallEnd) payload()   {}
func (Granted) payload()   {}
func (Undone) payload()    {}
func (Redone) payload()    {}
func (Reverted) payload()  {}
func (Changed) payload()   {}
func (Withheld) payload()  {}
func (Began) payload()     {}
func (State) payload()     {}
func (Workflow) payload()  {}
func (Step) payload()      {}
func (Spent) payload()     {}
func (Goal) payload()      {}
func (Compacted) payload() {}
func (Cleared) payload()   {}
func (Delta) payload()     {}
func (Draft) payload()     {}
func (Output) payload()    {}
func (Retry) payload()     {}
func (Notice) payload()    {}
func (Activity) payload()  {}
