package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agentrc/internal/netguard"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox/netns"
	"agentrc/internal/sandbox/ports"
	"agentrc/internal/sandbox/proxy"
)

// firstProxyPort lies above the ports that the kernel picks, and away from those that servers like.
const firstProxyPort = 61080

// network is all that joins an instance's network namespace to the outside. The zero value joins nothing.
type network struct {
	publisher *ports.Publisher
	// stops are called in reverse.
	stops []func()
}

// connect gives new namespaces the proxy and the granted ports. The caller holds the lock.
func (s *Sandbox) connect(inst *instance, ns *namespaces) error {
	inside := netns.New(fdPath(ns.initDir), func(reply *os.File, args ...string) error {
		return s.runSocketMaker(ns, reply, args)
	})
	n := &ns.network
	n.stops = append(n.stops, inside.Close)
	granted := slices.Compact(slices.Sorted(slices.Values(s.bounds().Ports)))
	for _, port := range granted {
		stop, err := ports.Forward(inside, ports.Users{}, port)
		if err != nil {
			return fmt.Errorf("sandbox { ports }: %w", err)
		}
		n.stops = append(n.stops, stop)
	}

	port := uint16(firstProxyPort)
	for slices.Contains(granted, port) {
		port++
	}
	listener, err := inside.Listen(ports.V4(port))
	if err != nil {
		return fmt.Errorf("starting the proxy: %w", err)
	}
	n.stops = append(n.stops, proxy.Serve(listener, &s.authorizer, netguard.Guard{Getenv: s.getenv}))
	inst.env = append(inst.env, proxy.Environ(ports.V4(port), slices.Concat(s.launcher.Environ(), inst.env))...)

	inhabited := func() bool { return len(ns.processes()) > 0 }
	n.publisher = ports.NewPublisher(inside, ports.Users{}, append(granted, port), inhabited)
	n.stops = append(n.stops, n.publisher.Close)
	return nil
}

// watchPorts publishes the ports on which a job listens, if a policy has said which may be.
func (s *Sandbox) watchPorts(ns *namespaces) (done func()) {
	policy := s.portPolicy.Load()
	if policy == nil || ns.network.publisher == nil {
		return func() {}
	}
	return ns.network.publisher.Watch(*policy)
}

// Ports lists those on which commands listen.
func (s *Sandbox) Ports() []uint16 {
	inst := &s.instances[writeRoots]
	inst.mu.Lock()
	defer inst.mu.Unlock()
	if inst.ns == nil || inst.ns.network.publisher == nil {
		return nil
	}
	return inst.ns.network.publisher.Listening()
}

func (n *network) close() {
	for _, stop := range slices.Backward(n.stops) {
		stop()
	}
}

func (s *Sandbox) runSocketMaker(ns *namespaces, reply *os.File, args []string) error {
	program, err := os.OpenFile("/proc/self/exe", unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer program.Close()
	ctx, cancel := context.WithTimeout(context.Background(), setUpTimeout)
	defer cancel()
	argv := []string{
		s.programs.nsenter, "--preserve-credentials", "--user=" + fdPath(ns.owner),
		"--net=" + fdPath(ns.initDir) + "/ns/net", "/proc/self/fd/" + strconv.Itoa(netns.ProgramFD),
	}
	cmd := s.launcher.Command(ctx, proc.Job{Dir: "/", Argv: append(argv, args...)})
	// The race detector would wait a second at exit.
	cmd.Env = []string{"GORACE=atexit_sleep_ms=0"}
	cmd.ExtraFiles = []*os.File{program, reply}
	if output, err := cmd.CombinedOutput(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(string(output)), err.Error()))
	}
	return nil
}
