package intercept

import "golang.org/x/sys/unix"

// addOlderCalls adds the one that newer architectures have done away with.
func addOlderCalls(calls map[uint32]signature) {
	calls[unix.SYS_RENAMEAT] = signature{kind: Rename, path: pathArgs{0, 1}, to: pathArgs{2, 3}}
}
