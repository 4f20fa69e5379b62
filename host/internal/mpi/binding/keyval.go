package binding

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
)

// keyval is an attribute key. Its handle stays good until the user has freed it and no attribute has it.
type keyval struct {
	handle                  handle
	serves                  *kind
	copyFn, deleteFn, state memory.Ptr
	users                   int
	freed                   bool
}

type attribute struct {
	key   *keyval
	value memory.Ptr
}

// attributes is those of one object, oldest first. The user's functions may change it while they run.
type attributes []attribute

func (a attributes) index(k *keyval) int {
	return slices.IndexFunc(a, func(entry attribute) bool { return entry.key == k })
}

func (r *Rank) createKeyval(serves *kind, copyFn, deleteFn, state memory.Ptr, result out) {
	k := &keyval{serves: serves, copyFn: copyFn, deleteFn: deleteFn, state: state}
	k.handle = r.keyvals.add(r, k)
	result.setHandle(k.handle)
}

// keyval looks up a key that the user has made.
func (r *Rank) keyval(serves *kind, key int) *keyval {
	if key >= abi.TagUb && key <= abi.UniverseSize || key >= abi.WinBase && key <= abi.WinModel {
		r.fail(abi.ErrKeyval, "the keyval is predefined: it can only be read, and only from its own kind of object")
	}
	k := r.keyvals.get(r, handle(key))
	if k.serves != serves {
		r.fail(abi.ErrKeyval, "the keyval was made for a %s, not for a %s", k.serves.noun, serves.noun)
	}
	return k
}

func (r *Rank) freeKeyval(serves *kind, variable out) {
	k := r.keyval(serves, variable.get())
	k.freed = true
	r.retire(k)
	variable.set(abi.KeyvalInvalid)
}

func (r *Rank) retire(k *keyval) {
	if k.freed && k.users == 0 {
		r.keyvals.remove(k.handle)
	}
}

// attributeBytes is what a rank is charged for each attribute.
const attributeBytes = 32

func (r *Rank) putAttribute(a *attributes, k *keyval, value memory.Ptr) {
	if i := a.index(k); i >= 0 {
		(*a)[i].value = value
		return
	}
	*a = append(*a, attribute{k, value})
	k.users++
	r.hold(attributeBytes)
}

func (a attributes) get(k *keyval, value, flag out) {
	i := a.index(k)
	flag.setBool(i >= 0)
	if i >= 0 {
		value.set(int(a[i].value))
	}
}

func (r *Rank) setAttribute(a *attributes, owner handle, k *keyval, value memory.Ptr) {
	r.must(r.releaseValue(*a, owner, k))
	r.putAttribute(a, k, value)
}

// releaseValue calls the key's delete function on its value, if there are both.
func (r *Rank) releaseValue(a attributes, owner handle, k *keyval) error {
	i := a.index(k)
	if i < 0 || k.deleteFn == abi.CommNullDeleteFn {
		return nil
	}
	return userError(r.callback(abi.CallbackDeleteAttr, k.deleteFn, uint64(owner), uint64(k.handle), uint64(a[i].value), uint64(k.state)))
}

// deleteAttribute keeps the attribute if its delete function fails.
func (r *Rank) deleteAttribute(a *attributes, owner handle, k *keyval) {
	r.must(r.releaseValue(*a, owner, k))
	r.dropAttribute(a, k)
}

func (r *Rank) dropAttribute(a *attributes, k *keyval) {
	if i := a.index(k); i >= 0 {
		*a = slices.Delete(*a, i, i+1)
		k.users--
		r.hold(-attributeBytes)
		r.retire(k)
	}
}

// deleteAttributes goes from the newest to the oldest, which the standard promises for MPI_COMM_SELF.
func (r *Rank) deleteAttributes(a *attributes, owner handle) {
	for len(*a) > 0 {
		r.deleteAttribute(a, owner, (*a)[len(*a)-1].key)
	}
}

// copyAttributes fills the attributes of a duplicate. If a copy function fails, it deletes the copies again.
func (r *Rank) copyAttributes(to *attributes, from attributes, duplicate, original handle) error {
	for _, entry := range slices.Clone(from) {
		value, keep, err := r.copyValue(entry, original)
		if err != nil {
			for _, copied := range slices.Backward(slices.Clone(*to)) {
				_ = r.releaseValue(*to, duplicate, copied.key) // the first error is the one to report
				r.dropAttribute(to, copied.key)
			}
			return err
		} else if keep {
			r.putAttribute(to, entry.key, value)
		}
	}
	return nil
}

func (r *Rank) copyValue(a attribute, original handle) (value memory.Ptr, keep bool, err error) {
	k := a.key
	if k.copyFn == abi.CommNullCopyFn || k.copyFn == abi.CommDupFn {
		return a.value, k.copyFn == abi.CommDupFn, nil
	}
	const valueRoom, flagRoom = 8, 4 // a 32-bit guest leaves the upper half of the value 0
	p := r.allocate(valueRoom+flagRoom, valueRoom)
	defer r.guest.Free(p)
	results := r.bytes(p, valueRoom+flagRoom, "the copy")
	clear(results)
	code := r.callback(abi.CallbackCopyAttr, k.copyFn,
		uint64(original), uint64(k.handle), uint64(k.state), uint64(a.value), uint64(p), uint64(p+valueRoom))
	return memory.Ptr(le.Uint64(results)), le.Uint32(results[valueRoom:]) != 0, userError(code)
}
