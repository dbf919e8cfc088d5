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

// confinedJob is a job that has been rewritten to run in the namespaces.
type confinedJob struct {
	job proc.Job
	ns  *namespaces
	// tag is a variable that the job's processes inherit.
	tag string
	// finish quarantines the forbidden files that the job has created, and stops counting it as running.
	// The caller holds the instance's lock.
	finish func()
	// unwatchPorts tells the publisher of ports that the job has ended.
	unwatchPorts func()
	// files are named in the job, and stay open until it ends.
	files []*os.File
}

// enter prefixes a job's command with nsenter, so that it joins the namespaces and drops all capabilities.
func (s *Sandbox) enter(inst *instance, job proc.Job) (*confinedJob, error) {
	ns := inst.ns
	confined := &confinedJob{ns: ns, tag: "AGENT_SANDBOX_JOB=" + strconv.Itoa(inst.started)}
	// nsenter would look the folder up outside, and so start the command there.
	dir, err := ns.open(job.Dir, unix.O_PATH|unix.O_DIRECTORY)
	if err != nil {
		return nil, fmt.Errorf("the working folder %s: %w", job.Dir, err)
	}
	initDir, initErr := file(unix.FcntlInt(ns.initDir.Fd(), unix.F_DUPFD_CLOEXEC, 0))
	owner, ownerErr := file(unix.FcntlInt(ns.owner.Fd(), unix.F_DUPFD_CLOEXEC, 0))
	null, nullErr := ns.open(os.DevNull, unix.O_RDONLY)
	confined.files = []*os.File{dir, initDir, owner, null}
	if err := errors.Join(initErr, ownerErr, nullErr); err != nil {
		closeAll(confined.files...)
		return nil, err
	}

	nsDir := fdPath(initDir) + "/ns/"
	argv := []string{
		s.programs.nsenter, "--preserve-credentials", "--user=" + fdPath(owner), "--wd=" + fdPath(dir),
		"--mount=" + nsDir + "mnt", "--pid=" + nsDir + "pid", "--ipc=" + nsDir + "ipc",
	}
	if !ns.online {
		argv = append(argv, "--net="+nsDir+"net")
	}
	if os.Geteuid() == 0 {
		argv = append(argv, s.programs.setpriv, "--bounding-set=-all", "--inh-caps=-all", "--")
	} else {
		// The owner's namespace knows the user as root. The init process's, within it, has the user's own id.
		argv = append(argv, s.programs.nsenter, "--preserve-credentials", "--user=/proc/1/ns/user", "--")
	}
	job.Env = slices.Concat(inst.env, []string{confined.tag, "PWD=" + job.Dir}, job.Env)
	if withheld := s.withoutLoaderPaths(&job); withheld != nil {
		argv = slices.Concat(argv, []string{s.programs.env}, withheld)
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
	ns.authorship.follow(&job)
	confined.job = job
	return confined, nil
}
