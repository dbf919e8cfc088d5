package shell

import "testing"

func TestLostChanges(t *testing.T) {
	for want, lines := range map[Lost][]string{
		{Folder: true}: {
			"cd sub", "mkdir a && cd a", "cd a || exit 1", "cd a && echo 'in a'", "make\ncd a # next",
			"pushd a >/dev/null", "if [ -d a ]; then cd a; fi", "{ cd a; }",
		},
		{Environment: true}: {
			"source .venv/bin/activate", "python -m venv v && . v/bin/activate", "export A=1", "A=1", "conda activate x",
			"nvm use 20", "export PATH=$PATH:/a; echo done", "unset A",
		},
		{Folder: true, Environment: true}: {"cd a && export A=1"},
		{}: {
			"", "cd a && make", "cd a; pwd", "(cd a)", "echo cd a", "export A=1; echo $A", "A=1 make",
			"export", "export -p", "conda list", "cd '",
			"cd a && echo x > f", "cd a && echo *", "source v/bin/activate && pytest", "cat <<E\ncd a\nE",
		},
	} {
		for _, line := range lines {
			if got := LostChanges(line); got != want {
				t.Errorf("%q: got %+v, want %+v", line, got, want)
			}
		}
	}
}

func FuzzLostChanges(f *testing.F) {
	f.Add("if a; then cd b; else export C=$(d); fi; echo e")
	f.Fuzz(func(_ *testing.T, line string) { LostChanges(line) })
}
