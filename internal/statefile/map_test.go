package statefile_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"agentrc/internal/statefile"
	"agentrc/internal/testkit"
)

func wantValue(t *testing.T, m *statefile.Map, key, want string) {
	t.Helper()
	if got, err := m.Get(key); err != nil || string(got) != want {
		t.Fatalf("%s is %.40s (%v), want %.40s", key, got, err, want)
	}
}

func padded(n, length int) json.RawMessage {
	return fmt.Appendf(nil, `"%d%s"`, n, strings.Repeat("<", length))
}

func TestMapsThatShareFilesAgreeThroughKills(t *testing.T) {
	path, random := filepath.Join(t.TempDir(), "state", "store.json"), rand.New(rand.NewPCG(1, 2))
	shared, want := []*statefile.Map{{Path: path}, {Path: path}, {Path: path}}, map[string]string{}
	for n := range 600 {
		key, value := strconv.Itoa(random.IntN(12)), padded(n, random.IntN(20_000))
		if random.IntN(5) == 0 {
			value = nil
		}
		before, _ := os.ReadFile(path + "l")
		testkit.Must(t, shared[random.IntN(3)].Set(key, value))
		after, _ := os.ReadFile(path + "l")
		switch {
		case len(after) < len(before) && random.IntN(2) == 0: // killed between the snapshot and the journal's removal
			testkit.Must(t, os.WriteFile(path+"l", before, 0o600))
		case len(after) > len(before) && random.IntN(8) == 0: // killed within a line
			testkit.Must(t, os.Truncate(path+"l", int64(len(before)+random.IntN(len(after)-len(before)))))
		default:
			want[key] = string(value)
		}
		for _, asked := range []string{key, strconv.Itoa(random.IntN(12))} {
			wantValue(t, shared[random.IntN(3)], asked, want[asked])
		}
	}
	for key, value := range want {
		wantValue(t, &statefile.Map{Path: path}, key, value)
	}
}

func TestMapsLoseNoneOfEachOthersKeys(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.json")
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			m := &statefile.Map{Path: path}
			for n := writer; n < 400; n += 4 {
				if err := m.Set(strconv.Itoa(n), padded(n, 3000)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	reader := &statefile.Map{Path: path}
	for n := range 400 {
		wantValue(t, reader, strconv.Itoa(n), string(padded(n, 3000)))
	}
}

func TestASmallChangeLeavesALargeSnapshotAlone(t *testing.T) {
	m := &statefile.Map{Path: filepath.Join(t.TempDir(), "store.json")}
	testkit.Must(t, m.Set("large", padded(0, 1<<20)))
	before, err := os.Stat(m.Path)
	testkit.Must(t, err)
	testkit.Must(t, m.Set("small", json.RawMessage("1")))
	after, err := os.Stat(m.Path)
	testkit.Must(t, err)
	journal, _ := os.ReadFile(m.Path + "l")
	if !os.SameFile(before, after) || string(journal) != `{"key":"small","value":1}`+"\n" {
		t.Errorf("the snapshot was replaced, or the journal is %q", journal)
	}
}

func TestAMapOfTheFirstVersionOpensWhole(t *testing.T) {
	m := &statefile.Map{Path: filepath.Join(t.TempDir(), "store.json")}
	testkit.Must(t, os.WriteFile(m.Path, []byte(`{"version": 1, "data": {"a": [1], "b": null}}`), 0o600))
	wantValue(t, m, "a", "[1]")
	testkit.Must(t, m.Set("c", json.RawMessage("3")))
	testkit.Must(t, m.Set("d", json.RawMessage("null")))
	for key, want := range map[string]string{"a": "[1]", "b": "null", "c": "3", "d": "null"} {
		wantValue(t, &statefile.Map{Path: m.Path}, key, want)
	}
}

func TestRemovingTheSnapshotEmptiesAMap(t *testing.T) {
	m := &statefile.Map{Path: filepath.Join(t.TempDir(), "store.json")}
	testkit.Must(t, m.Set("a", json.RawMessage("1")))
	testkit.Must(t, m.Set("b", json.RawMessage("2")))
	testkit.Must(t, os.Remove(m.Path))
	testkit.Must(t, m.Set("c", json.RawMessage("3")))
	wantValue(t, m, "b", "")
}

func TestAMapRefusesWhatItCouldNotReadAgain(t *testing.T) {
	m := &statefile.Map{Path: filepath.Join(t.TempDir(), "store.json")}
	testkit.Must(t, m.Set("a", json.RawMessage("1")))
	if err := m.Set("b", padded(0, 64<<20)); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
	wantValue(t, m, "a", "1")
}
