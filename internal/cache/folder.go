package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A Builder fills a folder, and returns the files elsewhere that the result depends on, or nil.
type Builder func(dir string) (*Inputs, error)

// Inputs are the files that a build has read, and those that it would have read if they had been there.
type Inputs struct{ Read, Absent []string }

// absent stands for the digest of a file that does not exist.
const absent = "absent"

// A manifest maps each input and output of an entry to its digest.
type manifest map[string]string

// Folder returns the folder under root that belongs to the key, whether or not
// it exists.
func Folder(root, kind string, key ...string) string {
	return filepath.Join(root, kind+"-"+Digest(fmt.Appendf(nil, "%q", key))[:16])
}

// Digest names some content.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Ensure calls build unless dir was built before, and nothing that was read or
// written then has changed.
func Ensure(dir string, build Builder) error {
	return Locked(dir, func() error {
		record := manifestOf(dir)
		if isCurrent(record) {
			return nil
		}
		if err := os.RemoveAll(record); err != nil {
			return err
		}
		evictNowAndThen(filepath.Dir(dir))
		began := time.Now()
		files, err := build(dir)
		if err != nil {
			return err
		}
		files = cmp.Or(files, &Inputs{})
		if slices.ContainsFunc(files.Read, func(name string) bool { return changedSince(name, began) }) {
			return nil // the result may be of the older text, so it serves only this once
		}
		return save(record, dir, files)
	})
}

// Locked creates dir and calls work while no other process works on it.
func Locked(dir string, work func() error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("cannot use the build cache: %w", err)
	}
	markUsed(dir)
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return work()
}

func manifestOf(dir string) string { return dir + ".json" }

// evictNowAndThen spares most builds a walk through every folder.
func evictNowAndThen(root string) {
	stamp := filepath.Join(root, "evicted")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < useInterval {
		return
	}
	_ = os.WriteFile(stamp, []byte("This file's time is that of the last eviction.\n"), 0o644) // a cache may be read-only
	evict(root, maxSize)
}

func changedSince(name string, t time.Time) bool {
	info, err := os.Stat(name)
	return err != nil || info.ModTime().After(t)
}

func isCurrent(record string) bool {
	text, err := os.ReadFile(record)
	var files manifest
	if err != nil || json.Unmarshal(text, &files) != nil || len(files) == 0 {
		return false
	}
	for name, digest := range files {
		now := absent
		if content, err := os.ReadFile(name); err == nil {
			now = Digest(content)
		}
		if now != digest {
			return false
		}
	}
	return true
}

func save(record, dir string, inputs *Inputs) error {
	names := inputs.Read
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	files := manifest{}
	for _, name := range inputs.Absent {
		files[name] = absent
	}
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		files[name] = Digest(content)
	}
	text, err := json.Marshal(files)
	if err != nil {
		return err
	}
	return os.WriteFile(record, text, 0o644)
}
