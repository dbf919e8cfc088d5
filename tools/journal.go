package tools

import "agentrc/internal/safewrite"

// Journal is where a call that writes files notes them first, by passing it to safewrite.All.
type Journal = safewrite.Journal
