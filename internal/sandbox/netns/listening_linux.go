package netns

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// stateListen is how the kernel's tables write a socket that listens.
const stateListen = "0A"

// Listening lists the addresses at which something listens for TCP, those of IPv4 first.
func (n *Namespace) Listening() []netip.AddrPort {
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
