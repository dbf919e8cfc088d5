package netguard

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// CanonicalHost gives a host's name or address the one spelling in which it is
// judged, shown and connected to: ASCII, in lower case, with no final dot.
func CanonicalHost(host string) (string, error) {
	if addr, err := netip.ParseAddr(host); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	// Real names have underscores and double hyphens, which the strict profile refuses.
	profile := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	name, err := profile.ToASCII(host)
	name = strings.TrimSuffix(name, ".")
	labels := strings.Split(name, ".")
	badLabel := slices.ContainsFunc(labels, func(label string) bool {
		return label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
	})
	if err != nil || !utf8.ValidString(host) || len(name) > 253 || badLabel {
		return "", fmt.Errorf("%q is not a host's name", host)
	}
	// Resolvers differ on 0x7f.1, 017700000001 and 127.1.
	last := labels[len(labels)-1]
	hex, isHex := strings.CutPrefix(last, "0x")
	if strings.Trim(last, "0123456789") == "" || isHex && strings.Trim(hex, "0123456789abcdef") == "" {
		if _, err := netip.ParseAddr(name); err != nil {
			return "", fmt.Errorf("%q is ambiguous; write an address as four decimal numbers", host)
		}
	}
	return name, nil
}

// CanonicalPort gives a port's number with no leading zeros.
func CanonicalPort(port string) (string, error) {
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", errors.New(strconv.Quote(port) + " is not a port")
	}
	return strconv.FormatUint(number, 10), nil
}
