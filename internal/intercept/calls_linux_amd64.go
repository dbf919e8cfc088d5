package intercept

import "golang.org/x/sys/unix"

// addOlderCalls adds those that newer architectures have done away with.
func addOlderCalls(calls map[uint32]signature) {
	first, second := pathArgs{none, 0}, pathArgs{none, 1}
	calls[unix.SYS_OPEN] = signature{path: first, flags: 1, family: openFlags}
	calls[unix.SYS_CREAT] = signature{kind: Write, path: first, follows: true}
	calls[unix.SYS_UTIME] = signature{kind: Write, path: first, follows: true}
	calls[unix.SYS_UTIMES] = signature{kind: Write, path: first, follows: true}
	calls[unix.SYS_FUTIMESAT] = signature{kind: Write, path: pathArgs{0, 1}, follows: true}
	calls[unix.SYS_UNLINK] = signature{kind: Remove, path: first}
	calls[unix.SYS_RMDIR] = signature{kind: Remove, path: first}
	calls[unix.SYS_MKDIR] = signature{kind: MakeFolder, path: first}
	calls[unix.SYS_MKNOD] = signature{kind: Create, path: first}
	calls[unix.SYS_SYMLINK] = signature{kind: Create, path: second}
	calls[unix.SYS_LINK] = signature{kind: Link, path: first, to: second}
	calls[unix.SYS_RENAME] = signature{kind: Rename, path: first, to: second}
	calls[unix.SYS_RENAMEAT] = signature{kind: Rename, path: pathArgs{0, 1}, to: pathArgs{2, 3}}
	calls[unix.SYS_CHMOD] = signature{kind: Chmod, path: first, follows: true}
}
