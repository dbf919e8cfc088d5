package paths

// hasNoLinks leaves every path to the walk.
func hasNoLinks(string) bool { return false }
