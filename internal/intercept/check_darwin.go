package intercept

import "errors"

// Check says why calls cannot be held here.
func Check() error { return errors.New("macOS cannot hold a command's system calls") }
