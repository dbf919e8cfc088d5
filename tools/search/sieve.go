package search

import (
	"context"
	"runtime"
	"sync"
)

// sieve weeds out the files that cannot match, a batch at a time and while the walk goes on.
type sieve struct {
	// sift returns the files of a batch that may match. Several calls may run at once.
	sift func(ctx context.Context, batch []string) []string
	// batchSize is in bytes of names. ahead is how many batches may be under way.
	batchSize, ahead int

	batch []string
	size  int
	// results has the batches that are under way, oldest first.
	results []chan []string
	sifting sync.WaitGroup
}

// newSieve looks for plain text itself, which is quicker than to start rg and have it look up each name again.
func (g *grep) newSieve() *sieve {
	if text := g.pattern.required(); len(text) >= minLiteral {
		sift := newLiteral(text).siftIn(g.dir)
		return &sieve{sift: sift, batchSize: 4 << 10, ahead: 2 * runtime.GOMAXPROCS(0)}
	}
	if rg, err := Program(g.env, "rg"); err == nil {
		sift := func(ctx context.Context, batch []string) []string { return g.withMatches(ctx, rg, batch) }
		// The names must fit on rg's command line, and it uses every core.
		return &sieve{sift: sift, batchSize: 64 << 10, ahead: 2}
	}
	return &sieve{sift: func(_ context.Context, batch []string) []string { return batch }}
}

// add takes a file, and returns the next ones that may match, if it has had to wait for any.
func (s *sieve) add(ctx context.Context, name string) []string {
	s.batch, s.size = append(s.batch, name), s.size+len(name)+len("./\x00")
	if s.size < s.batchSize {
		return nil
	}
	s.send(ctx)
	if len(s.results) < s.ahead {
		return nil
	}
	oldest := s.results[0]
	s.results = s.results[1:]
	return <-oldest
}

// rest returns all that add has not.
func (s *sieve) rest(ctx context.Context) (names []string) {
	s.send(ctx)
	for _, result := range s.results {
		names = append(names, <-result...)
	}
	return names
}

func (s *sieve) send(ctx context.Context) {
	batch, result := s.batch, make(chan []string, 1)
	s.batch, s.size, s.results = nil, 0, append(s.results, result)
	s.sifting.Go(func() { result <- s.sift(ctx, batch) })
}
