package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// Key names an entry of a Store.
type Key = [sha256.Size]byte

// Store is a folder of files that are named by key and end in a checksum. An entry appears by rename, so
// concurrent runs need no lock. Whatever goes wrong is a miss: a store only ever saves time.
type Store struct {
	Dir string // empty for a store that keeps nothing
}

func (s Store) path(key Key) string {
	return filepath.Join(s.Dir, runtime.GOOS+"-"+runtime.GOARCH+"-"+hex.EncodeToString(key[:]))
}

func checksum(key Key, data []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, data))
}

// Load returns an entry, and reports whether it is there and whole.
func (s Store) Load(key Key) ([]byte, bool) {
	if s.Dir == "" {
		return nil, false
	}
	data, err := os.ReadFile(s.path(key))
	end := len(data) - crc32.Size
	if err != nil || end < 0 || !bytes.Equal(data[end:], checksum(key, data[:end])) {
		return nil, false
	}
	markUsed(s.path(key))
	return data[:end], true
}

// Save adds an entry, which only its owner can read.
func (s Store) Save(key Key, data []byte) {
	if s.Dir == "" || os.MkdirAll(s.Dir, 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(s.Dir, runtime.GOOS+"-partial-")
	if err != nil {
		return
	}
	_, err = io.Copy(f, io.MultiReader(bytes.NewReader(data), bytes.NewReader(checksum(key, data))))
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), s.path(key)) != nil {
		_ = os.Remove(f.Name())
	}
	evict(s.Dir, maxSize)
}
