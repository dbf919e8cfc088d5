package host

import "testing"

func TestASettingNamesItsPort(t *testing.T) {
	for _, c := range []struct {
		text string
		port uint16
		want bool
	}{
		{"http://localhost:11434/v1", 11434, true},
		{"http://localhost:11434/v1", 1143, false},
		{"http://localhost:11434/v1", 80, false},
		{"http://localhost/v1", 80, true},
		{"http://localhost/v1", 443, false},
		{"--url=HTTPS://models.test", 443, true},
		{"ws://user:word@[::1]/a:b", 80, true},
		{"ws://user:word@[::1]:81/", 80, false},
	} {
		if got := namesPort(c.text, c.port); got != c.want {
			t.Errorf("%s names %d: got %v", c.text, c.port, got)
		}
	}
}
