package checkpoint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentrc/internal/fingerprint"
)

// The index tells the next process which copies are still good. It is only a
// cache: one that is damaged, or whose pack is gone, counts as empty.
//
// It holds the pack's name and size, the root folder, and a CRC of all that. A
// folder is the number of its entries and each entry, and then its subfolders.
const indexName = "index"

func writeIndex(dir string, s snapshot) error {
	path := s.copies.file.Name()
	if _, err := os.Lstat(path); err != nil {
		return err // another process has put a pack of its own in use
	}
	data := appendText(nil, filepath.Base(path))
	data = appendFolder(appendNumbers(data, uint64(s.copies.size())), s.root)
	data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	if err := writeWhole(filepath.Join(dir, indexName), bytes.NewReader(data)); err != nil {
		return err
	}
	found, err := os.ReadDir(dir)
	for _, old := range found {
		if strings.HasPrefix(old.Name(), packPrefix) && old.Name() != filepath.Base(path) {
			_ = os.Remove(filepath.Join(dir, old.Name()))
		}
	}
	return err
}

func appendNumbers(data []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		data = binary.AppendUvarint(data, number)
	}
	return data
}

func appendText(data []byte, text string) []byte {
	return append(appendNumbers(data, uint64(len(text))), text...)
}

func appendFolder(data []byte, n *node) []byte {
	data = appendText(appendNumbers(data, uint64(len(n.entries))), n.names)
	for i, e := range n.entries {
		if !e.copied() && !e.entered() {
			e = entry{coverage: unsaved} // for the next process to judge afresh
		}
		data = appendNumbers(data, uint64(len(n.name(i))), uint64(e.kind), uint64(e.coverage), uint64(e.mode),
			uint64(e.hash), e.inode, uint64(e.offset), uint64(e.size), uint64(e.sum))
	}
	for _, sub := range n.subs {
		data = appendFolder(data, sub)
	}
	return data
}

func loadIndex(dir string) snapshot {
	empty := snapshot{root: &node{}}
	data, _ := os.ReadFile(filepath.Join(dir, indexName))
	end := len(data) - crc32.Size
	if end <= 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return empty
	}
	in := decoder{bytes.NewBuffer(data)}
	path := filepath.Join(dir, in.text())
	opened, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return empty
	}
	copies := &pack{file: opened}
	if copies.size() < int64(in.number()) { // cut short by a loss of power
		copies.close()
		return empty
	}
	for _, used := range []string{path, filepath.Join(dir, indexName)} {
		_ = os.Chtimes(used, time.Time{}, time.Now()) // pruning goes by these times
	}
	return snapshot{root: in.folder(), copies: copies}
}

// decoder reads an index that has passed its check.
type decoder struct{ *bytes.Buffer }

func (d decoder) number() uint64 {
	number, _ := binary.ReadUvarint(d.Buffer)
	return number
}

func (d decoder) text() string { return string(d.Next(int(d.number()))) }

func (d decoder) folder() *node {
	n := &node{listing: listing{entries: make([]entry, d.number()), names: d.text()}}
	nameEnd := uint32(0)
	for i := range n.entries {
		nameEnd += uint32(d.number())
		n.entries[i] = entry{
			nameEnd:  nameEnd,
			kind:     kind(d.number()),
			coverage: coverage(d.number()),
			mode:     uint16(d.number()),
			hash:     fingerprint.Hash(d.number()),
			inode:    d.number(),
			offset:   int64(d.number()),
			size:     uint32(d.number()),
			sum:      uint32(d.number()),
		}
	}
	for _, e := range n.entries {
		if e.entered() {
			n.subs = append(n.subs, d.folder())
		}
	}
	return n
}
