package netns

import (
	"net"
	"slices"
	"testing"

	"agentrc/internal/testkit"
)

func TestListening(t *testing.T) {
	own := New("/proc/self", nil)
	own.Listening()
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	testkit.Must(t, err)
	defer listener.Close()
	want := listener.Addr().(*net.TCPAddr).AddrPort()
	// The table can skip a line while other sockets come and go.
	testkit.Eventually(t, "it is listed", func() bool { return slices.Contains(own.Listening(), want) })
}

func FuzzParseListening(f *testing.F) {
	f.Add("0: 0100007F:1F90 00000000:0000 0A\n1: 00000000000000000000000001000000:1435 0:0 0A\n")
	f.Fuzz(func(t *testing.T, table string) {
		for _, address := range parseListening(table) {
			if !address.IsValid() {
				t.Errorf("got %v", address)
			}
		}
	})
}
