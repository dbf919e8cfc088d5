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
