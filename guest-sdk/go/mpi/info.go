package mpi

import (
	"bytes"
	"maps"
	"slices"

	"wrun/guest-sdk/go/mpi/raw"
)

// Info holds hints by key. Nil means none.
type Info map[string]string

// with makes a call that takes the hints as an info object.
func (hints Info) with(call func(info int32) int32) error {
	if len(hints) == 0 {
		return check(call(raw.InfoNull))
	}
	var info int32
	if err := check(raw.InfoCreate(&info)); err != nil {
		return err
	}
	defer raw.InfoFree(&info)
	for _, key := range slices.Sorted(maps.Keys(hints)) {
		if err := check(raw.InfoSet(info, cString(key), cString(hints[key]))); err != nil {
			return err
		}
	}
	return check(call(info))
}

// mustInfo makes a query that returns an info object.
func mustInfo(query func(handle int32, info *int32) int32, handle int32) Info {
	info := int32(mustInt(query, handle))
	defer raw.InfoFree(&info)
	hints := Info{}
	for i := range mustInt(raw.InfoGetNkeys, info) {
		key := make([]byte, raw.MaxInfoKey+1)
		value := make([]byte, raw.MaxInfoVal+1)
		must(raw.InfoGetNthkey(info, int32(i), &key[0]))
		must(raw.InfoGet(info, &key[0], raw.MaxInfoVal, &value[0], new(int32)))
		hints[goString(key)] = goString(value)
	}
	return hints
}

func goString(text []byte) string { return string(text[:bytes.IndexByte(text, 0)]) }
