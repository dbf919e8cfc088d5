package fingerprint

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample() Fingerprint {
	modified, changed := unix.Timespec{Sec: 1, Nsec: 2}, unix.Timespec{Sec: 3, Nsec: 4}
	return Of(&unix.Stat_t{Ino: 7, Size: 5, Mode: 0o100644, Mtim: modified, Ctim: changed})
}

func TestStoredFormsStay(t *testing.T) {
	if got := sample().Hash(); got != 0x73f6bd096e585584 {
		t.Errorf("the hash is %#x", got)
	}
	path := filepath.Join(t.TempDir(), "file")
	if got := StampAt(path); got != "" {
		t.Errorf("a missing file has the stamp %q", got)
	}
	must(t, os.WriteFile(path, []byte("hello"), 0o600))
	must(t, os.Chtimes(path, time.Time{}, time.Unix(86400, 0)))
	if got := StampAt(path); got != "5@86400000000000" {
		t.Errorf("the stamp is %q", got)
	}
}

func TestAHashTakenTooSoonProvesNothing(t *testing.T) {
	early := sample().HashAt(time.Unix(3, 0).Add(Tick/2), Tick)
	late := sample().HashAt(time.Unix(3, 0).Add(2*Tick), Tick)
	if early.Unchanged(early) || early.Unchanged(late) || !late.Unchanged(late) || !early.Alike(late) {
		t.Errorf("got %#x, and later %#x", early, late)
	}
}

func TestAHardLinkChangesOnlyTheFingerprint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, nil, 0o600))
	before := At(path)
	then, err := os.Stat(path)
	must(t, err)
	for !before.Settled() {
		time.Sleep(Tick)
	}
	must(t, os.Link(path, path+"2"))
	now, err := os.Stat(path)
	must(t, err)
	if At(path) == before || !Same(then, now) || StampOf(then) != StampOf(now) {
		t.Errorf("%v became %v, and %v became %v", before, At(path), then, now)
	}
}
