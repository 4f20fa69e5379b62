package engine

import (
	"bytes"
	"io"
	"reflect"
	"strings"
	"unsafe"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"wrun/internal/cache"
)

// This file has all that leans on what wazero does not promise, and internals_test.go holds wazero to it.

// The words with which wazero names its traps.
const (
	outOfBounds        = "out of bounds memory access"
	stackOverflow      = "stack overflow"
	unreachable        = "unreachable"
	invalidTableAccess = "invalid table access"
	typeMismatch       = "indirect call type mismatch"
)

// trapOf returns those words from the error of a call, or else the error's first line.
func trapOf(err error) string {
	reason := strings.TrimPrefix(firstLine(err.Error()), "wasm error: ")
	reason, _, _ = strings.Cut(reason, " (recovered by wazero)")
	return reason
}

// nativeStack returns the size of the machine stack that wazero has grown for a function, which may be nil.
// wazero neither tells it nor lets it be limited below 50 MB.
func nativeStack(f api.Function) int {
	if f == nil {
		return 0
	}
	if stack := reflect.Indirect(reflect.ValueOf(f)).FieldByName("stack"); stack.Kind() == reflect.Slice {
		return stack.Len()
	}
	return 0
}

// compilationCache returns one that keeps machine code in s.
//
// wazero's own folder will not do. It makes two system calls for each entry of a source map, its checksum
// leaves out the function offsets, and a damaged or unwritable entry is an error. The interface for another
// store is internal, so the field is set by reflection; should that ever not fit, there is just no cache.
func compilationCache(s cache.Store) wazero.CompilationCache {
	compiled := wazero.NewCompilationCache()
	store := reflect.ValueOf(machineCode{s})
	if f := reflect.ValueOf(compiled).Elem().FieldByName("fileCache"); f.IsValid() && store.Type().AssignableTo(f.Type()) {
		reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem().Set(store)
	}
	return compiled
}

// machineCode has the methods of wazero's filecache.Cache.
type machineCode struct{ cache.Store }

func (m machineCode) Get(key cache.Key) (io.ReadCloser, bool, error) {
	data, ok := m.Load(key)
	return io.NopCloser(bytes.NewReader(data)), ok, nil
}

func (m machineCode) Add(key cache.Key, content io.Reader) error {
	data, err := io.ReadAll(content)
	m.Save(key, data)
	return err
}

// Delete is called for an entry of another version of wazero, which Add is about to replace.
func (machineCode) Delete(cache.Key) error { return nil }
