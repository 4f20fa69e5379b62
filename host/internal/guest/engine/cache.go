package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/tetratelabs/wazero"
)

const (
	// maxCacheSize is the size above which the entries that were used longest ago are dropped.
	maxCacheSize = 1 << 30
	// useInterval is how stale an entry's time of use may get. It spares most runs a write.
	useInterval = time.Hour
)

type cacheKey = [sha256.Size]byte

// cache is a folder of files that are named by key and end in a checksum. An entry appears by rename, so
// concurrent runs need no lock. Whatever goes wrong is a miss: a cache only ever saves time.
type cache struct{ dir string }

func (c cache) path(key cacheKey) string {
	return filepath.Join(c.dir, runtime.GOOS+"-"+runtime.GOARCH+"-"+hex.EncodeToString(key[:]))
}

func checksum(key cacheKey, data []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, data))
}

func (c cache) load(key cacheKey) ([]byte, bool) {
	if c.dir == "" {
		return nil, false
	}
	name := c.path(key)
	data, err := os.ReadFile(name)
	end := len(data) - crc32.Size
	if err != nil || end < 0 || !bytes.Equal(data[end:], checksum(key, data[:end])) {
		return nil, false
	}
	if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > useInterval {
		_ = os.Chtimes(name, time.Time{}, time.Now())
	}
	return data[:end], true
}

func (c cache) store(key cacheKey, data []byte) {
	if c.dir == "" || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(c.dir, runtime.GOOS+"-partial-")
	if err != nil {
		return
	}
	_, err = io.Copy(f, io.MultiReader(bytes.NewReader(data), bytes.NewReader(checksum(key, data))))
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), c.path(key)) != nil {
		_ = os.Remove(f.Name())
	}
	c.trim(maxCacheSize)
}

// trim removes the entries that were used longest ago, until the rest fit in size. It leaves other files alone.
func (c cache) trim(size int64) {
	names, _ := fs.Glob(os.DirFS(c.dir), runtime.GOOS+"-*-*")
	var entries []fs.FileInfo
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(c.dir, name)); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, e := range entries {
		if size -= e.Size(); size < 0 {
			_ = os.Remove(filepath.Join(c.dir, e.Name()))
		}
	}
}

// forWazero returns a compilation cache that keeps machine code in c.
//
// wazero's own folder will not do. It makes two system calls for each entry of a source map, its checksum
// leaves out the function offsets, and a damaged or unwritable entry is an error. The interface for another
// store is internal, so the field is set by reflection; should that ever not fit, there is just no cache.
func (c cache) forWazero() wazero.CompilationCache {
	compiled, store := wazero.NewCompilationCache(), reflect.ValueOf(machineCode{c})
	if f := reflect.ValueOf(compiled).Elem().FieldByName("fileCache"); f.IsValid() && store.Type().AssignableTo(f.Type()) {
		reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem().Set(store)
	}
	return compiled
}

// machineCode has the methods of wazero's filecache.Cache.
type machineCode struct{ cache }

func (m machineCode) Get(key cacheKey) (io.ReadCloser, bool, error) {
	data, ok := m.load(key)
	return io.NopCloser(bytes.NewReader(data)), ok, nil
}

func (m machineCode) Add(key cacheKey, content io.Reader) error {
	data, err := io.ReadAll(content)
	m.store(key, data)
	return err
}

// Delete is called for an entry of another version of wazero, which Add is about to replace.
func (machineCode) Delete(cacheKey) error { return nil }
