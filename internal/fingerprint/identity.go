package fingerprint

import "fmt"

// Identity tells a folder from every other, its copies too, and survives a rename within one file system.
// It is empty where that keeps no birth times, since an inode's number alone is soon used again.
// Session logs hold it, so its form must not change.
type Identity string

// IdentityOf gives the identity of what path leads to. It leaves out the device, whose number a reboot can change.
func IdentityOf(path string) Identity {
	inode, born := birthOf(path)
	if born <= 0 {
		return ""
	}
	return Identity(fmt.Sprintf("%d@%d", inode, born))
}
