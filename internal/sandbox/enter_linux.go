package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"agentrc/internal/proc"
)

// entry is a job that has been rewritten to run in the namespaces.
type entry struct {
	job   proc.Job
	space *space
	// tag is a variable that the job's processes inherit.
	tag string
	// dismiss quarantines the forbidden files that the job has created, and stops counting it as running.
	// The caller holds the instance's lock.
	dismiss func()
	// files are named in the job, and stay open until it ends.
	files []*os.File
}

// enter prefixes a job's command with nsenter, so that it joins the namespaces and drops all capabilities.
func (b *Sandbox) enter(c *cell, job proc.Job) (*entry, error) {
	s := c.space
	e := &entry{space: s, tag: "AGENT_SANDBOX_JOB=" + strconv.Itoa(c.started)}
	// nsenter would look the folder up outside, and so start the command there.
	dir, err := s.open(job.Dir, unix.O_PATH|unix.O_DIRECTORY)
	if err != nil {
		return nil, fmt.Errorf("the working folder %s: %w", job.Dir, err)
	}
	first, firstErr := file(unix.FcntlInt(s.firstDir.Fd(), unix.F_DUPFD_CLOEXEC, 0))
	owner, ownerErr := file(unix.FcntlInt(s.owner.Fd(), unix.F_DUPFD_CLOEXEC, 0))
	null, nullErr := s.open(os.DevNull, unix.O_RDONLY)
	e.files = []*os.File{dir, first, owner, null}
	if err := errors.Join(firstErr, ownerErr, nullErr); err != nil {
		closeAll(e.files...)
		return nil, err
	}

	nsDir := fdPath(first) + "/ns/"
	argv := []string{
		b.programs.nsenter, "--preserve-credentials", "--user=" + fdPath(owner), "--wd=" + fdPath(dir),
		"--mount=" + nsDir + "mnt", "--pid=" + nsDir + "pid", "--ipc=" + nsDir + "ipc",
	}
	if !s.online {
		argv = append(argv, "--net="+nsDir+"net")
	}
	if os.Geteuid() == 0 {
		argv = append(argv, b.programs.setpriv, "--bounding-set=-all", "--inh-caps=-all", "--")
	} else {
		// The owner's namespace knows the user as root. The init process's, within it, has the user's own id.
		argv = append(argv, b.programs.nsenter, "--preserve-credentials", "--user=/proc/1/ns/user", "--")
	}
	job.Env = slices.Concat(c.env, []string{e.tag, "PWD=" + job.Dir}, job.Env)
	if withheld := b.withoutLoaderPaths(&job); withheld != nil {
		argv = slices.Concat(argv, []string{b.programs.env}, withheld)
	}
	job.Argv, job.Dir = append(argv, job.Argv...), "/"

	// A stream that is left out would be the system's /dev/null, on a mount that can be written.
	if job.Stdin == nil {
		job.Stdin = null
	}
	for _, stream := range []*io.Writer{&job.Stdout, &job.Stderr} {
		if *stream == nil {
			*stream = io.Discard
		}
	}
	e.job = job
	return e, nil
}
