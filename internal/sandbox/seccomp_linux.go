package sandbox

import (
	"context"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"agentrc/internal/intercept"
	"agentrc/internal/proc"
)

// runFiltered runs a job from a thread whose children inherit its filters of system calls. The thread ends with it.
func (s *Sandbox) runFiltered(ctx context.Context, confined *confinedJob) (exit proc.Exit, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		exit.Code = -1
		err = installFilter()
		if keeper := confined.job.Keeper; err == nil && keeper != nil {
			err = intercept.Install(intercept.Sandbox{Init: confined.ns.initID, Roots: s.roots()}, keeper)
		}
		if err == nil {
			exit, err = s.launcher.Run(ctx, confined.job)
		}
	}()
	<-done
	return exit, err
}

// installFilter closes the ways out that no namespace does: the kernel's
// keyrings, and a virtual machine's sockets to its host, which io_uring could open too. It
// also refuses a new mount namespace, in which a process would miss later guards and could shed pins.
func installFilter() error {
	architecture, known := map[string]uint32{
		"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64,
	}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("the sandbox does not know the system calls of %s", runtime.GOARCH)
	}
	const (
		callAt, architectureAt, firstArgumentAt = 0, 4, 16 // in struct seccomp_data
		x32Calls                                = 1 << 30
	)
	load, skip := intercept.Load, intercept.Skip
	allow := intercept.Return(unix.SECCOMP_RET_ALLOW)
	refuse := intercept.Return(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))

	// The calls of another architecture have other numbers.
	filter := []unix.SockFilter{
		load(architectureAt), skip(unix.BPF_JEQ, architecture, 1, 0), refuse,
		load(callAt), skip(unix.BPF_JGE, x32Calls, 0, 1), refuse,
	}
	// A filter cannot see the flags of clone3. Programs fall back on clone.
	refused := []uint32{
		unix.SYS_CLONE3, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP,
	}
	for _, call := range refused {
		filter = append(filter, skip(unix.BPF_JEQ, call, 0, 1), refuse)
	}
	refuseIf := func(call uint32, test uint16, firstArgument uint32) {
		filter = append(filter,
			skip(unix.BPF_JEQ, call, 0, 4),
			load(firstArgumentAt), skip(test, firstArgument, 0, 1), refuse, allow,
		)
	}
	refuseIf(unix.SYS_SOCKET, unix.BPF_JEQ, unix.AF_VSOCK)
	refuseIf(unix.SYS_CLONE, unix.BPF_JSET, unix.CLONE_NEWNS)
	refuseIf(unix.SYS_UNSHARE, unix.BPF_JSET, unix.CLONE_NEWNS)
	filter = append(filter, allow)

	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("filtering system calls: %w", errno)
	}
	return nil
}
