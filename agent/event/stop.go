package event

// Stop says why a turn ended.
type Stop string

// The ways in which a turn ends.
const (
	Done        Stop = "done"
	Failed      Stop = "error"   // the provider or the log failed
	Limited     Stop = "limit"   // of steps, cost or output
	Looping     Stop = "loop"    // the same call kept failing, or giving the same result
	Vetoed      Stop = "vetoed"  // a hook refused the message, or stopped the turn
	Unmet       Stop = "unmet"   // the work did not pass its check
	Refused     Stop = "refusal" // the provider would not answer
	Interrupted Stop = "interrupted"
)
