package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// withoutDamagedExtras drops from a PNG each optional chunk, such as a colour
// profile, whose checksum is wrong. Viewers pass over those; Go's decoder gives up.
func withoutDamagedExtras(data []byte) []byte {
	const signature, frame = "\x89PNG\r\n\x1a\n", 12 // a chunk's length, type and checksum
	rest, isPNG := bytes.CutPrefix(data, []byte(signature))
	if !isPNG {
		return data
	}
	kept := append(make([]byte, 0, len(data)), signature...)
	for len(rest) >= frame && uint64(binary.BigEndian.Uint32(rest)) <= uint64(len(rest)-frame) {
		end := frame + int(binary.BigEndian.Uint32(rest))
		optional := rest[4] >= 'a'
		if !optional || crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(kept, rest...)
}
