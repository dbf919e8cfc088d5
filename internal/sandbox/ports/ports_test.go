package ports

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"
)

// fake is a loopback on which nothing connects.
type fake struct {
	listening []netip.AddrPort
	taken     map[netip.AddrPort]bool
}

type fakeListener struct {
	on *fake
	at netip.AddrPort
}

func (fakeListener) Accept() (net.Conn, error) { return nil, net.ErrClosed }
func (fakeListener) Addr() net.Addr            { return nil }
func (l fakeListener) Close() error {
	delete(l.on.taken, l.at)
	return nil
}

func (f *fake) Listening() []netip.AddrPort         { return f.listening }
func (*fake) Dial(netip.AddrPort) (net.Conn, error) { return nil, io.EOF }
func (f *fake) Listen(at netip.AddrPort) (net.Listener, error) {
	if f.taken[at] {
		return nil, syscall.EADDRINUSE
	}
	f.taken[at] = true
	return fakeListener{f, at}, nil
}

func TestWhichPortsAppear(t *testing.T) {
	inside := &fake{listening: []netip.AddrPort{V4(3000), v6(5173), V4(5432), V4(8080), V4(11434)}}
	outside := &fake{taken: map[netip.AddrPort]bool{v6(8080): true}}
	p := NewPublisher(inside, outside, []uint16{5432}, nil)
	defer p.Close()
	reserved := map[uint16]bool{11434: true}
	p.policy = Policy{Reserved: func(port uint16) bool { return reserved[port] }}
	want := func(count, told int, ports ...uint16) {
		t.Helper()
		p.update()
		for _, port := range ports {
			if !outside.taken[V4(port)] {
				t.Errorf("%d is missing", port)
			}
		}
		if len(outside.taken) != 1+2*count || len(p.notices) != told {
			t.Errorf("got %v and\n%s", outside.taken, strings.Join(p.notices, "\n"))
		}
	}
	want(0, 0)
	want(2, 4, 3000, 5173)
	want(2, 4, 3000, 5173)
	reserved[3000] = true
	if _, err := p.dial(V4(3000)); !errors.Is(err, errReserved) {
		t.Errorf("a port that has just been reserved gave %v", err)
	}
	want(1, 5, 5173)

	inside.listening = nil
	want(0, 5)
	for port := range uint16(2 * maxPublished) {
		inside.listening = append(inside.listening, V4(firstArbitrary+port))
	}
	want(0, 5)
	want(maxPublished, 5+maxArbitraryNotices)
}

func TestACommandEndsWhileItsNoticeIsHeldBack(t *testing.T) {
	inside := &fake{listening: []netip.AddrPort{V4(3000)}}
	p := NewPublisher(inside, &fake{taken: map[netip.AddrPort]bool{}}, nil, func() bool { return false })
	held := make(chan string)
	done := p.Watch(Policy{
		Reserved: func(uint16) bool { return false },
		Notify: func(text string) {
			held <- text
			<-held
		},
	})
	if text := <-held; !strings.Contains(text, "localhost:3000") {
		t.Errorf("the notice is %q", text)
	}
	done()
	p.Close()
	close(held)
}
