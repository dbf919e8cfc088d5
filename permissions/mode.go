package permissions

// Mode sets what runs without a prompt.
type Mode string

// The modes.
const (
	ModeAsk  Mode = "ask"  // edits and commands ask
	ModeEdit Mode = "edit" // edits in the workspace are free
	ModeAuto Mode = "auto" // edits are free, and so are commands inside the sandbox
	ModePlan Mode = "plan" // only reads, until a plan is approved
	ModeRead Mode = "read" // only reads
)

// Modes lists every mode, in the order in which a user steps through them.
func Modes() []Mode { return []Mode{ModeAsk, ModeEdit, ModeAuto, ModePlan, ModeRead} }

// ReadOnly reports whether the mode refuses every change.
func (m Mode) ReadOnly() bool { return m == ModePlan || m == ModeRead }

// Rank orders the modes by their rights: a higher one lets more run. An unknown mode has the fewest.
// Plan ranks with ask, since an approved plan leads there.
func (m Mode) Rank() int {
	switch m {
	case ModePlan, ModeAsk:
		return 1
	case ModeEdit:
		return 2
	case ModeAuto:
		return 3
	}
	return 0
}
