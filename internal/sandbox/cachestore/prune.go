package cachestore

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	maxBytes   = 5 << 30
	maxUnused  = 14 * 24 * time.Hour
	pruneEvery = 24 * time.Hour

	prunedName = "pruned"
	// fullName marks a slot that was in use when it was found too large. It is emptied when it is next taken.
	fullName = "full"
)

// prune empties the slots that are too large or long unused, unless that was done lately.
func prune(ctx context.Context, store string, limit int64) {
	marker := filepath.Join(store, prunedName)
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() < pruneEvery {
		return
	}
	entries, _ := os.ReadDir(store) // what cannot be listed cannot be pruned
	for _, entry := range entries {
		dir := filepath.Join(store, entry.Name())
		info, err := entry.Info()
		if err != nil || !info.IsDir() || ctx.Err() != nil {
			continue
		}
		unused := time.Since(info.ModTime()) > maxUnused
		if !unused && sizeOf(ctx, dir) <= limit {
			continue
		}
		if held, err := lock(dir); err == nil {
			empty(dir)
			_ = held.Close()
		} else if !unused {
			_ = os.WriteFile(filepath.Join(dir, fullName), nil, 0o600)
		}
	}
	if ctx.Err() == nil {
		_ = os.WriteFile(marker, []byte("\n"), 0o600)
	}
}

func sizeOf(ctx context.Context, dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return ctx.Err()
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return ctx.Err()
	})
	return size
}
