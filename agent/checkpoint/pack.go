package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"agentrc/internal/nofollow"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const (
	packPrefix = "copies-"
	// packHeader also keeps any copy from starting at 0, which means none.
	packHeader = "agent copies\n"
	batchSize  = 256 << 10
)

// pack holds the copies of the workspace's files end to end, since making a
// file for each takes five times as long. Processes only ever append to it, and
// keep it open, so that deleting it harms none of them.
type pack struct {
	file    *os.File
	mu      sync.Mutex // keeps the position after a write
	damaged atomic.Bool
}

func createPack(dir string) (*pack, error) {
	created, err := createIn(dir, packPrefix)
	if err != nil {
		return nil, err
	}
	p := &pack{file: created}
	_, err = unix.FcntlInt(created.Fd(), unix.F_SETFL, unix.O_APPEND)
	if err == nil {
		_, err = p.add([]byte(packHeader))
	}
	if err != nil {
		p.close()
		return nil, errors.Join(err, os.Remove(created.Name()))
	}
	return p, nil
}

func (p *pack) close() {
	if p != nil {
		_ = p.file.Close()
	}
}

func (p *pack) size() int64 {
	info, err := p.file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// add returns where the data starts.
func (p *pack) add(data []byte) (int64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := p.file.Write(data); err != nil {
		return 0, err
	}
	end, err := p.file.Seek(0, io.SeekCurrent)
	return end - int64(len(data)), err
}

func (p *pack) get(e entry) ([]byte, error) {
	content := make([]byte, e.size)
	if _, err := p.file.ReadAt(content, e.offset); err != nil || crc32.ChecksumIEEE(content) != e.sum {
		p.damaged.Store(true)
		return nil, errLost
	}
	return content, nil
}

// copyPending copies the files that the scan left pending.
func (s *scan) copyPending(ctx context.Context) error {
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0)+1, maxWorkers)
	group.SetLimit(workers)
	// A run of folders shares its writes. Several runs for each worker even out their sizes.
	for folders := range slices.Chunk(s.waiting, len(s.waiting)/(4*workers)+1) {
		group.Go(func() error { return s.copyFolders(ctx, folders) })
	}
	return group.Wait()
}

// copyFolders keeps what it has copied even if it fails.
func (s *scan) copyFolders(ctx context.Context, folders []*node) error {
	c := copier{pack: s.latest.copies, limit: s.limits.file}
	for _, n := range folders {
		if err := c.folder(ctx, n); err != nil {
			return errors.Join(err, c.flush())
		}
	}
	return c.flush()
}

// copier gathers small files into larger writes.
type copier struct {
	pack    *pack
	limit   int64
	batch   []byte
	batched []*entry // whose offsets count from the start of the batch
}

func (c *copier) folder(ctx context.Context, n *node) error {
	// If this fails, so does each read.
	dir, _ := nofollow.OpenFolder(n.path)
	defer nofollow.Path{Dir: dir}.Close()
	for i := range n.entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		e := &n.entries[i]
		if e.coverage != pending {
			continue
		}
		if err := c.file(nofollow.Path{Dir: dir, Name: n.name(i)}, e); err != nil {
			e.coverage = unsaved
			if !errors.Is(err, unix.EACCES) { // worth another try
				e.hash = e.hash.Racy()
				n.needsRescan = true
			}
		}
		if len(c.batch) >= batchSize {
			if err := c.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *copier) file(at nofollow.Path, e *entry) (err error) {
	start := len(c.batch)
	c.batch, err = appendContent(c.batch, at, e.kind, int64(e.size), c.limit)
	if err != nil {
		return err
	}
	content := c.batch[start:]
	sum := crc32.ChecksumIEEE(content)
	if e.offset != 0 && e.sum == sum {
		if old, err := c.pack.get(*e); err == nil && bytes.Equal(old, content) {
			c.batch, e.coverage = c.batch[:start], covered
			return nil
		}
	}
	e.offset, e.size, e.sum = int64(start), uint32(len(content)), sum
	c.batched = append(c.batched, e)
	return nil
}

func (c *copier) flush() error {
	if len(c.batched) == 0 {
		return nil
	}
	start, err := c.pack.add(c.batch)
	if err != nil {
		return err
	}
	for _, e := range c.batched {
		e.offset += start
		e.coverage = covered
	}
	c.batch, c.batched = c.batch[:0], c.batched[:0]
	return nil
}
