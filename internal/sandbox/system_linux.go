package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox/survey"
)

const name = "bubblewrap"

type system struct {
	programs struct{ bwrap, nsenter, setpriv, env, bash, cat, mv string }
	// There is one sandbox for each of the rights.
	instances [writeRoots + 1]instance
	index     survey.Index
	warmUp    warmUp
}

// start finds the programs, and tries the sandbox.
func (s *Sandbox) start() error {
	const orElse = "; in a container that confines commands already, pass --no-sandbox"
	var missing error
	find := func(program, from string) string {
		path, err := s.locate(program)
		if err != nil && missing == nil {
			const install = "install the package %s, as with `sudo apt install %[2]s` or `sudo dnf install %[2]s`"
			missing = fmt.Errorf("%w; "+install+"%s", err, from, orElse)
		}
		return path
	}
	p := &s.programs
	p.bwrap, p.nsenter, p.bash = find("bwrap", "bubblewrap"), find("nsenter", "util-linux"), find("bash", "bash")
	p.env, p.cat, p.mv = find("env", "coreutils"), find("cat", "coreutils"), find("mv", "coreutils")
	if os.Geteuid() == 0 {
		p.setpriv = find("setpriv", "util-linux")
	}
	if missing != nil {
		return missing
	}
	// A file or socket that the agent inherited would be a way out. A kernel too old for this fails below.
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	if err := s.try(); err != nil {
		return fmt.Errorf("bubblewrap does not work here (%w); %s%s", err, namespaceAdvice(), orElse)
	}
	return nil
}

func namespaceAdvice() string {
	is := func(setting, value string) bool {
		text, _ := os.ReadFile("/proc/sys/" + setting)
		return strings.TrimSpace(string(text)) == value
	}
	switch {
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		return "AppArmor restricts user namespaces, so give bwrap a profile with the rule `userns,`, " +
			"as docs/sandbox.md shows"
	case is("kernel/unprivileged_userns_clone", "0"):
		return "turn on user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case is("user/max_user_namespaces", "0"):
		return "turn on user namespaces with `sudo sysctl user.max_user_namespaces=10000`"
	}
	return "it needs the right to make user namespaces"
}

func (s *Sandbox) run(ctx context.Context, job proc.Job, r rights) (proc.Exit, error) {
	if err := s.warmUp.await(ctx, r); err != nil {
		return proc.Exit{Code: -1}, err
	}
	if r == writeRoots {
		s.useTemp(job.Temp)
		if err := s.checkCheckouts(ctx, job); err != nil {
			return proc.Exit{Code: -1}, err
		}
	}
	return s.runIn(ctx, job, r)
}

func (s *Sandbox) runIn(ctx context.Context, job proc.Job, r rights) (proc.Exit, error) {
	inst := &s.instances[r]
	confined, err := s.prepareJob(ctx, inst, job, r)
	if err != nil {
		err = fmt.Errorf("not run, since the sandbox could not be set up: %w", err)
		return proc.Exit{Code: -1}, errors.Join(ctx.Err(), err)
	}
	defer closeAll(confined.files...)
	exit, err := s.runFiltered(ctx, confined)
	exit.Note = s.finishJob(inst, confined, exit.TimedOut || ctx.Err() != nil)
	return exit, err
}

// Close ends whatever runs in the sandbox, and returns when it has ended.
func (s *Sandbox) Close() {
	s.warmUp.stop()
	var closing sync.WaitGroup
	for i := range s.instances {
		inst := &s.instances[i]
		closing.Go(func() {
			inst.mu.Lock()
			defer inst.mu.Unlock()
			inst.closed = true
			s.closeInstance(inst)
		})
	}
	closing.Wait()
	s.index.Close()
}
