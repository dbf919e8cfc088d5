package ports

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"agentrc/internal/sandbox/relay"
)

const (
	pollInterval = 200 * time.Millisecond
	// maxPublished is the most ports that appear at a time.
	maxPublished = 64
	// Ports from firstArbitrary up are those that the kernel picks, as for the many servers of a test suite.
	// Only maxArbitraryNotices of them are announced for each command.
	firstArbitrary, maxArbitraryNotices = 32768, 3
)

var errReserved = errors.New("the port is reserved")

// Policy says which ports may appear on the user's loopback. Its functions are also called after the command has ended.
type Policy struct {
	// Reserved reports whether the agent itself sends to that port, and so would talk to the command instead.
	Reserved func(port uint16) bool
	Notify   func(text string)
}

// Sandbox is the side on which commands listen.
type Sandbox interface {
	Loopback
	Listening() []netip.AddrPort
}

// Publisher shows, on the user's loopback, the ports on which commands listen. It is safe for concurrent use.
type Publisher struct {
	inside  Sandbox
	outside Loopback
	// own are the ports on which the agent listens inside.
	own []uint16
	// inhabited reports whether any process is left in the sandbox.
	inhabited func() bool

	ctx     context.Context
	cancel  func()
	serving sync.WaitGroup

	mu       sync.Mutex
	policy   Policy
	commands int
	timer    *time.Timer
	ports    map[uint16]*port
	// told holds the last notice about each port, which a server that restarts need not repeat.
	told             map[uint16]string
	arbitraryNotices int
	// notices are yet to be given.
	notices []string
}

// port is one on which a command listens. It has listeners while it is published.
type port struct {
	target    netip.AddrPort
	listeners []net.Listener
}

// NewPublisher starts nothing.
func NewPublisher(inside Sandbox, outside Loopback, own []uint16, inhabited func() bool) *Publisher {
	p := &Publisher{inside: inside, outside: outside, own: own, inhabited: inhabited}
	p.ports, p.told = map[uint16]*port{}, map[uint16]string{}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Watch looks for ports until done is called, and after that for as long as any process is left.
func (p *Publisher) Watch(policy Policy) (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.policy, p.arbitraryNotices = policy, 0
	p.commands++
	if p.timer == nil {
		p.timer = time.AfterFunc(pollInterval, p.poll)
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.commands--
	}
}

// poll gives its notices without the lock: a front end may hold them back while a
// question is open, and the end of a command, which withdraws that question, needs the lock.
func (p *Publisher) poll() {
	p.mu.Lock()
	p.scan()
	notify, notices := p.policy.Notify, p.notices
	p.notices = nil
	p.mu.Unlock()
	for _, text := range notices {
		notify(text)
	}
}

// scan updates the ports, and schedules the next poll. The caller holds the lock.
func (p *Publisher) scan() {
	if p.ctx.Err() != nil {
		return
	}
	// This comes first, so that the last look is taken after the last process has gone.
	again := p.commands > 0 || p.inhabited()
	p.update()
	p.timer = nil
	if again || len(p.ports) > 0 {
		p.timer = time.AfterFunc(pollInterval, p.poll)
	}
}

// update publishes a port when it is seen for the second time, which spares the user those that last only a moment.
func (p *Publisher) update() {
	targets := p.targets()
	for number, known := range p.ports {
		if targets[number] != known.target {
			closeAll(known.listeners)
			delete(p.ports, number)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(targets)) {
		known := p.ports[number]
		switch {
		case known == nil && len(p.ports) < maxPublished:
			p.ports[number] = &port{target: targets[number]}
		case known == nil:
		case p.policy.Reserved(number):
			closeAll(known.listeners)
			known.listeners = nil
			p.tell(number, "A command listens on port %d, which stays inside the sandbox, "+
				"since a provider, an MCP server or a proxy is set to it.")
		case known.listeners == nil:
			p.publish(number, known)
		}
	}
}

// targets returns the address at which each port is reached inside.
func (p *Publisher) targets() map[uint16]netip.AddrPort {
	targets := map[uint16]netip.AddrPort{}
	for _, address := range p.inside.Listening() {
		number := address.Port()
		if targets[number].IsValid() || slices.Contains(p.own, number) {
			continue
		}
		switch address.Addr() {
		case netip.IPv4Unspecified():
			address = V4(number)
		case netip.IPv6Unspecified():
			address = v6(number)
		}
		targets[number] = address
	}
	return targets
}

func (p *Publisher) publish(number uint16, known *port) {
	listeners, err := listen(p.outside, number)
	if err != nil {
		p.tell(number, "A command listens on port %d, but you cannot reach it while that port is in use outside.")
		return
	}
	known.listeners = listeners
	dial := func() (net.Conn, error) { return p.dial(known.target) }
	for _, listener := range listeners {
		p.serving.Go(func() { relay.Serve(p.ctx, listener, dial) })
	}
	p.tell(number, "A command in the sandbox listens on localhost:%d, where you can reach it.")
}

// dial checks the port again, since a reload starts its MCP servers sooner than the next poll comes.
func (p *Publisher) dial(target netip.AddrPort) (net.Conn, error) {
	p.mu.Lock()
	reserved := p.policy.Reserved
	p.mu.Unlock()
	if reserved(target.Port()) {
		return nil, errReserved
	}
	return p.inside.Dial(target)
}

func (p *Publisher) tell(number uint16, format string) {
	text := fmt.Sprintf(format, number)
	if p.told[number] == text {
		return
	}
	p.told[number] = text
	if number >= firstArbitrary {
		p.arbitraryNotices++
		if p.arbitraryNotices > maxArbitraryNotices {
			return
		}
		if p.arbitraryNotices == maxArbitraryNotices {
			text += " Its further high ports appear without a notice."
		}
	}
	p.notices = append(p.notices, text)
}

// Listening returns the ports on which commands listen now, in order.
func (p *Publisher) Listening() []uint16 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil { // no process is left, and looking takes milliseconds
		return nil
	}
	return slices.Sorted(maps.Keys(p.targets()))
}

// Close takes every port back, and returns when their connections have ended.
func (p *Publisher) Close() {
	p.mu.Lock()
	p.cancel()
	if p.timer != nil {
		p.timer.Stop()
	}
	for _, known := range p.ports {
		closeAll(known.listeners)
	}
	p.mu.Unlock()
	p.serving.Wait()
}
