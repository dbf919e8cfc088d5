package acp

type notification struct {
	SessionID sessionID `json:"sessionId"`
	Update    update    `json:"update"`
}

// update is one of the structs below.
type update interface{ isUpdate() }

// tag says what kind of update it is part of.
type tag struct {
	Update string `json:"sessionUpdate"`
}

func (tag) isUpdate() {}

type chunkUpdate struct {
	tag
	Content block `json:"content"`
}

type callUpdate struct {
	tag
	toolCall
}

func changed(call toolCall) update { return callUpdate{tag{"tool_call_update"}, call} }

type planUpdate struct {
	tag
	Entries []planEntry `json:"entries"`
}

type planEntry struct {
	Content  string `json:"content"`
	Priority string `json:"priority"`
	Status   string `json:"status"`
}

type commandsUpdate struct {
	tag
	Commands []offeredCommand `json:"availableCommands"`
}

type offeredCommand struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Input       struct {
		Hint string `json:"hint"`
	} `json:"input,omitzero"`
}

type modeUpdate struct {
	tag
	Current string `json:"currentModeId"`
}

type menusUpdate struct {
	tag
	Options []menu `json:"configOptions"`
}

type usageUpdate struct {
	tag
	Used int  `json:"used"`
	Size int  `json:"size"`
	Cost cost `json:"cost,omitzero"`
}

type cost struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

type noticeUpdate struct {
	tag
	Severity string `json:"severity"`
	Title    string `json:"title"`
}
