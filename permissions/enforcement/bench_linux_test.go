package enforcement

import (
	"testing"
	"time"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/internal/testkit"
	"agentrc/permissions"
)

// thinking is how long the model takes over its first reply.
const thinking = time.Second

func BenchmarkCommand(b *testing.B) {
	const goSource = `cp -r "$(go env GOROOT)/src/." .; chmod -R u+w .`
	for _, c := range []struct{ name, script, protect string }{
		{"small", "put a", ""},
		{"Go's source", goSource, ""},
		{"200,000 files", `mkdir -p {1..100}/{1..200}; for d in {1..100}; do touch $d/{1..200}/{1..10}.c; done; put .gitignore '*.c'`, ""},
		{"Go's source, tests protected", goSource, "**/*_test.go"},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b)
			if c.protect != "" {
				r.rules.Protect = r.paths(c.protect)
			}
			r.user(c.script + "; git init -q; git add .; git -c gc.auto=0 commit -qm a; put .env; sleep 0.1")
			r.start()
			echo := func(b *testing.B, box *sandbox.Sandbox, c permissions.Confinement, line string) {
				run := box.Runner(c)
				if run == nil {
					run = r.launcher.Run
				}
				if exit, err := run(b.Context(), proc.Job{Argv: proc.Shell(line)}); err != nil || exit.Code != 0 {
					b.Fatal(exit, err)
				}
			}
			b.Run("first", func(b *testing.B) {
				for b.Loop() {
					box := r.newBox()
					echo(b, box, permissions.Confined, "echo")
					b.StopTimer()
					box.Close()
					b.StartTimer()
				}
			})
			b.Run("first, warmed up", func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					box := r.newBox()
					box.WarmUp(func() string { return "" })
					time.Sleep(thinking)
					b.StartTimer()
					echo(b, box, permissions.Confined, "echo")
					b.StopTimer()
					box.Close()
					b.StartTimer()
				}
			})
			for confinement, name := range []string{"unconfined", "confined", "read-only"} {
				b.Run(name, func(b *testing.B) {
					echo(b, r.box, permissions.Confinement(confinement), "echo")
					for b.Loop() {
						echo(b, r.box, permissions.Confinement(confinement), "echo")
					}
				})
			}
			b.Run("confined, creating a file", func(b *testing.B) {
				for b.Loop() {
					echo(b, r.box, permissions.Confined, "echo > file.$$")
				}
			})
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	r := newRig(b)
	r.start()
	for b.Loop() {
		box := r.newBox()
		testkit.Must(b, box.Check())
		b.StopTimer()
		box.Close()
		b.StartTimer()
	}
}
