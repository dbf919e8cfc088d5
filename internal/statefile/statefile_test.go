package statefile_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentrc/internal/statefile"
)

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	file := statefile.File[[]int]{Path: filepath.Join(t.TempDir(), "new", "list.json"), Version: 1}
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			err := file.Update(func(list *[]int) error {
				*list = append(*list, i)
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if list, err := file.Read(); len(list) != 20 || err != nil {
		t.Errorf("got %v, %v", list, err)
	}
}

func TestAFileThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 2, "data": {"a": "new shape"}}`: "format version 2",
		`{"version": 1, "data": [1,`:                 "is damaged",
	} {
		file := statefile.File[[]int]{Path: filepath.Join(t.TempDir(), "list.json"), Version: 1}
		if err := os.WriteFile(file.Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := file.Update(func(*[]int) error { return nil }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
		if after, _ := os.ReadFile(file.Path); string(after) != content {
			t.Errorf("%s became %s", content, after)
		}
	}
}
