// Package cache keeps what wrun could make again: bytes by their key in a Store, and the results of builds in folders.
// Many processes may use one cache at once. Every entry is checked before it is used, and old ones are evicted.
package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wrun/internal/pattern"
)

const (
	// maxSize is the size of a cache above which the entries that were used longest ago are evicted.
	maxSize = 1 << 30
	// useInterval is how stale an entry's time of use may get. It spares most runs a write.
	useInterval = time.Hour
)

// entryName tells entries from any other file that a cache's folder may hold.
var entryName = pattern.New(`^[\w-]+-(?:[0-9a-f]{16}|[0-9a-f]{64}|partial-\d+)$`)

// markUsed notes the use of an entry in its time of change.
func markUsed(name string) {
	if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > useInterval {
		_ = os.Chtimes(name, time.Time{}, time.Now()) // a cache may be read-only
	}
}

// evict removes the entries that were used longest ago, until the rest fit in size.
func evict(dir string, size int64) {
	all, _ := os.ReadDir(dir)
	var entries []fs.FileInfo
	for _, entry := range all {
		if info, err := entry.Info(); err == nil && entryName().MatchString(entry.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		size -= sizeOf(name)
		// A build reads a folder's files by name, long after it has asked for the folder.
		mayBeInUse := entry.IsDir() && time.Since(entry.ModTime()) < 2*useInterval
		if size < 0 && !mayBeInUse {
			_ = os.Remove(manifestOf(name))
			_ = os.RemoveAll(name)
		}
	}
}

func sizeOf(name string) (size int64) {
	_ = filepath.Walk(name, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
