package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"agentrc/cmd/agent/internal/acp"
	"agentrc/cmd/agent/internal/host"
)

// serveEditor keeps the standard streams for the protocol alone. Whatever else
// opens /dev/stdin then finds it empty, and /dev/stdout leads to stderr.
func serveEditor(ctx context.Context, options host.Options) error {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	in, inErr := divert(unix.Stdin, null)
	out, outErr := divert(unix.Stdout, os.Stderr)
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	return acp.Serve(ctx, options, version, in, out, os.Stderr)
}

// divert points a descriptor at another file, and returns what it pointed at.
func divert(descriptor int, to *os.File) (*os.File, error) {
	kept, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	name := [...]string{"/dev/stdin", "/dev/stdout"}[descriptor]
	return os.NewFile(uintptr(kept), name), unix.Dup2(int(to.Fd()), descriptor)
}
