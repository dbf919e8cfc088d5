package nofollow

import "golang.org/x/sys/unix"

// searchOnly opens a folder in order to reach what it holds.
const searchOnly = unix.O_RDONLY

func reachFolder(path string) (int, error) { return walkTo(path) }
