package tooltest

import "agentrc/internal/testkit"

// These are testkit's.
var (
	Must        = testkit.Must
	Eventually  = testkit.Eventually
	Running     = testkit.Running
	NeedSandbox = testkit.NeedSandbox
)
