// Package info is MPI's info object: keys with values, in the order they were first set.
package info

import (
	"maps"
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// Info is a set of hints. The zero value is empty, and a nil *Info reads as empty.
type Info struct {
	keys   []string
	values map[string]string
	text   int // bytes in the keys and values
}

// Of returns an Info of keys and values, given in turn.
func Of(keysAndValues ...string) *Info {
	in := &Info{}
	for pair := range slices.Chunk(keysAndValues, 2) {
		in.Set(pair[0], pair[1])
	}
	return in
}

// CheckKey refuses a key that is empty or too long for MPI_MAX_INFO_KEY with its terminator.
func CheckKey(key string) error {
	if key == "" || len(key) >= abi.MaxInfoKey {
		return mpierr.New(abi.ErrInfoKey, "a key has 1 to %d characters, not %d", abi.MaxInfoKey-1, len(key))
	}
	return nil
}

// CheckValue refuses a value that is longer than MPI_MAX_INFO_VAL.
func CheckValue(value string) error {
	if len(value) > abi.MaxInfoVal {
		return mpierr.New(abi.ErrInfoValue, "a value has at most %d characters, not %d", abi.MaxInfoVal, len(value))
	}
	return nil
}

// Keys returns the keys in order. The caller must not change them.
func (in *Info) Keys() []string {
	if in == nil {
		return nil
	}
	return in.keys
}

// Get returns the value of a key.
func (in *Info) Get(key string) (value string, ok bool) {
	if in != nil {
		value, ok = in.values[key]
	}
	return value, ok
}

// Set adds a key or changes its value.
func (in *Info) Set(key, value string) {
	if in.values == nil {
		in.values = map[string]string{}
	}
	if _, ok := in.values[key]; !ok {
		in.keys = append(in.keys, key)
		in.text += len(key)
	}
	in.text += len(value) - len(in.values[key])
	in.values[key] = value
}

// Delete removes a key, and reports whether it was there.
func (in *Info) Delete(key string) bool {
	i := slices.Index(in.keys, key)
	if i >= 0 {
		in.keys = slices.Delete(in.keys, i, i+1)
		in.text -= len(key) + len(in.values[key])
		delete(in.values, key)
	}
	return i >= 0
}

// Clone returns a copy, which is never nil.
func (in *Info) Clone() *Info {
	if in == nil {
		return &Info{}
	}
	return &Info{slices.Clone(in.keys), maps.Clone(in.values), in.text}
}

// Footprint estimates the bytes that it takes in the host.
func (in *Info) Footprint() int {
	const entryBytes = 96
	if in == nil {
		return 0
	}
	return in.text + entryBytes*len(in.keys)
}
