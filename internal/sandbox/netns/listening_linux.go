package netns

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// stateListen is how the kernel's tables write a socket that listens.
const stateListen = "0A"

// maxAge bounds how long it goes unnoticed that one socket has taken another's place.
const maxAge = 2 * time.Second

// listing is what the tables held when they were last read.
type listing struct {
	mu        sync.Mutex
	addresses []netip.AddrPort
	counts    string
	readAt    time.Time
}

// Listening lists the addresses at which something listens for TCP, those of IPv4 first. The kernel takes
// milliseconds to write its tables, however empty, so they are read again only if the number of sockets has changed.
func (n *Namespace) Listening() []netip.AddrPort {
	last := &n.listing
	last.mu.Lock()
	defer last.mu.Unlock()
	counts := n.countSockets()
	if counts != last.counts || time.Since(last.readAt) > maxAge {
		last.addresses, last.counts, last.readAt = n.readListening(), counts, time.Now()
	}
	return last.addresses
}

// countSockets returns the numbers of TCP sockets in use, as text.
func (n *Namespace) countSockets() (counts string) {
	for _, name := range []string{"sockstat", "sockstat6"} {
		stats, _ := os.ReadFile(n.procDir + "/net/" + name)
		for line := range strings.Lines(string(stats)) {
			// Such as "TCP: inuse 2 orphan 0". The later numbers are the whole system's.
			fields := strings.Fields(line)
			if len(fields) > 2 && strings.HasPrefix(fields[0], "TCP") {
				counts += fields[2] + " "
			}
		}
	}
	return counts
}

func (n *Namespace) readListening() []netip.AddrPort {
	var found []netip.AddrPort
	for _, name := range []string{"tcp", "tcp6"} {
		table, _ := os.ReadFile(n.procDir + "/net/" + name) // nothing listens if it is gone
		found = append(found, parseListening(string(table))...)
	}
	return found
}

func parseListening(table string) []netip.AddrPort {
	var found []netip.AddrPort
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[3] != stateListen {
			continue
		}
		if address, ok := parseAddress(fields[1]); ok {
			found = append(found, address)
		}
	}
	return found
}

// parseAddress reads such as 0100007F:1F90, whose address is words in the machine's own byte order.
func parseAddress(text string) (netip.AddrPort, bool) {
	addrText, portText, _ := strings.Cut(text, ":")
	raw, addrErr := hex.DecodeString(addrText)
	port, portErr := strconv.ParseUint(portText, 16, 16)
	for at := 0; at+4 <= len(raw); at += 4 {
		binary.NativeEndian.PutUint32(raw[at:], binary.BigEndian.Uint32(raw[at:]))
	}
	addr, ok := netip.AddrFromSlice(raw)
	return netip.AddrPortFrom(addr.Unmap(), uint16(port)), ok && addrErr == nil && portErr == nil
}
