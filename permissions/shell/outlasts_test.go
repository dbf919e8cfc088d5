package shell

import "testing"

func TestLeavesRunning(t *testing.T) {
	for want, lines := range map[bool][]string{
		true:  {"serve &", "nohup serve >log 2>&1 & sleep 1", "(serve &)", "a & wait; b &", "a & b & wait $!"},
		false: {"", "a && b", "a 2>&1", "echo 'a &'", "a & b & wait", "a & '"},
	} {
		for _, line := range lines {
			if LeavesRunning(line) != want {
				t.Errorf("%q: want %v", line, want)
			}
		}
	}
}
