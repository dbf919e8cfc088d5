package checkpoint

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"agentrc/internal/safewrite"
)

func BenchmarkFileTool(b *testing.B) {
	r := newRig(b)
	r.sh("mkdir -p a/b/c")
	steps(b, r, "a/b/c/notes.txt")
}

func BenchmarkGoSource(b *testing.B) {
	r := newRig(b)
	r.sh(`cp -R "$(go env GOROOT)/src/." .; chmod -R u+w .; git init -q; git add .; git -c gc.auto=0 commit -qm source; mkdir -p a/b/c`)
	workspace(b, r)
}

func BenchmarkManyFiles(b *testing.B) {
	r := newRig(b)
	r.sh("mkdir -p a/b/c package{0..99}/part{0..99}")
	for i := range 100_000 {
		name := fmt.Sprintf("package%d/part%d/source_%d.go", i/1000, i/10%100, i%10)
		r.must(os.WriteFile(r.path(name), fmt.Appendf(nil, "%1000d", i), 0o644))
	}
	workspace(b, r)
}

func workspace(b *testing.B, r *rig) {
	files := strings.Count(r.sh("find . -name .git -prune -o -type f -print"), "\n")
	time.Sleep(r.limits.tick)
	baseline := func(b *testing.B) *rig {
		fresh := rigAt(b, r.dirs)
		fresh.begin().forget()
		return fresh
	}
	b.Run("first baseline", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			r.must(os.RemoveAll(r.dirs.DataDir))
			b.StartTimer()
			baseline(b).Close()
		}
	})
	b.Run("later baseline", func(b *testing.B) {
		baseline(b).Close()
		for b.Loop() {
			baseline(b).Close()
		}
	})
	b.Run("command", func(b *testing.B) {
		before := heap()
		warm := baseline(b)
		steps(b, warm)
		b.ReportMetric(float64(heap()-before)/float64(files), "B/file")
	})
	b.Run("command without the notifier", func(b *testing.B) {
		warm := rigAt(b, r.dirs)
		warm.limits.watched = 1 << 40
		steps(b, warm)
	})
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// steps times calls that each give one 10 KB file a new content, the write included.
func steps(b *testing.B, r *rig, targets ...string) {
	r.sh("touch a/b/c/notes.txt")
	notes, err := os.OpenFile(r.path("a/b/c/notes.txt"), os.O_WRONLY, 0)
	r.must(err)
	defer notes.Close()
	step := func() {
		watch := r.begin(targets...)
		_, err := notes.WriteAt(fmt.Appendf(nil, "%10000d", time.Now().UnixNano()), 0)
		r.must(err)
		if record, err := watch.end(); err != nil || len(record.Changes) != 1 {
			b.Fatal(record, err)
		}
	}
	step()
	for b.Loop() {
		step()
	}
}

// BenchmarkJournal is what the note before a write adds to it.
func BenchmarkJournal(b *testing.B) {
	r := newRig(b)
	r.sh("seq 5000 >a")
	writes := []safewrite.Write{{Path: r.path("a"), Content: make([]byte, 24_000)}}
	for b.Loop() {
		_, done, err := r.Journal(writes)
		r.must(err)
		done()
	}
}
