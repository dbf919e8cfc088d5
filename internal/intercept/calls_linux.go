package intercept

import "golang.org/x/sys/unix"

// none stands for an argument that a call does not have.
const none = -1

// pathArgs are the positions of the arguments that name a path. With no folder, that is the
// working folder. With no name, the path is the descriptor's own.
type pathArgs struct{ folder, name int }

// signature says where a system call has its arguments.
type signature struct {
	kind     Kind
	path, to pathArgs
	// flags is the position of the flags, which are of the family given.
	flags  int
	family family
	// follows is set if the call, without flags, follows a link in the last name.
	follows bool
}

// family is a set of flags.
type family int

const (
	noFlags     family = iota
	openFlags          // O_*
	openHow            // the address of a struct open_how, which starts with those
	atFlags            // AT_*
	renameFlags        // RENAME_*
)

// signatures has the calls that are held, by number. To set a time counts as a write, since it makes a new version.
func signatures() map[uint32]signature {
	first, descriptor, at, secondAt := pathArgs{none, 0}, pathArgs{0, none}, pathArgs{0, 1}, pathArgs{2, 3}
	calls := map[uint32]signature{
		unix.SYS_OPENAT:    {path: at, flags: 2, family: openFlags},
		unix.SYS_OPENAT2:   {path: at, flags: 2, family: openHow},
		unix.SYS_TRUNCATE:  {kind: Write, path: first, follows: true},
		unix.SYS_FTRUNCATE: {kind: Write, path: descriptor},
		unix.SYS_UTIMENSAT: {kind: Write, path: at, follows: true, flags: 3, family: atFlags},
		unix.SYS_UNLINKAT:  {kind: Remove, path: at},
		unix.SYS_MKDIRAT:   {kind: MakeFolder, path: at},
		unix.SYS_MKNODAT:   {kind: Create, path: at},
		unix.SYS_SYMLINKAT: {kind: Create, path: pathArgs{1, 2}},
		unix.SYS_LINKAT:    {kind: Link, path: at, to: secondAt, flags: 4, family: atFlags},
		unix.SYS_RENAMEAT2: {kind: Rename, path: at, to: secondAt, flags: 4, family: renameFlags},
		unix.SYS_FCHMOD:    {kind: Chmod, path: descriptor},
		unix.SYS_FCHMODAT:  {kind: Chmod, path: at, follows: true},
		unix.SYS_FCHMODAT2: {kind: Chmod, path: at, follows: true, flags: 3, family: atFlags},
		// An access list is an attribute, and `cp -a` sets modes with one.
		unix.SYS_SETXATTR:   {kind: Chmod, path: first, follows: true},
		unix.SYS_LSETXATTR:  {kind: Chmod, path: first},
		unix.SYS_FSETXATTR:  {kind: Chmod, path: descriptor},
		unix.SYS_SETXATTRAT: {kind: Chmod, path: at, follows: true, flags: 2, family: atFlags},
	}
	addOlderCalls(calls)
	return calls
}

// changingFlags are those with which opening a file may change it.
const changingFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_TRUNC | unix.O_CREAT

// meaning says what a call with these flags would do, if anything, and whether it follows a last link.
func (s signature) meaning(flags uint64) (kind Kind, follows, changes bool) {
	switch s.family {
	case openFlags, openHow:
		exclusive := flags&unix.O_CREAT != 0 && flags&unix.O_EXCL != 0
		follows = !exclusive && flags&unix.O_NOFOLLOW == 0
		changes = flags&changingFlags != 0 && flags&(unix.O_PATH|unix.O_DIRECTORY) == 0
		switch {
		case exclusive || flags&changingFlags == unix.O_CREAT:
			return Create, follows, changes
		case flags&unix.O_APPEND != 0 && flags&(unix.O_TRUNC|unix.O_RDWR) == 0:
			return Append, follows, changes
		}
		return Write, follows, changes
	case atFlags:
		return s.kind, flags&unix.AT_SYMLINK_FOLLOW != 0 || s.follows && flags&unix.AT_SYMLINK_NOFOLLOW == 0, true
	case renameFlags:
		if flags&unix.RENAME_EXCHANGE != 0 {
			return Exchange, false, true
		}
	}
	return s.kind, s.follows, true
}
