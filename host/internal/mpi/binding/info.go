package binding

import (
	"strconv"
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/info"
)

// info looks up an info object that the call only reads.
func (r *Rank) info(h handle) *info.Info {
	if h == abi.InfoEnv {
		return r.environment()
	}
	return r.infos.get(r, h)
}

// ownInfo looks up an info object that the call changes.
func (r *Rank) ownInfo(h handle) *info.Info {
	if h == abi.InfoEnv {
		r.fail(abi.ErrInfo, "MPI_INFO_ENV cannot be changed or freed")
	}
	return r.infos.get(r, h)
}

// hints returns an info argument that may be MPI_INFO_NULL, as nil.
func (r *Rank) hints(h handle) *info.Info {
	if h == abi.InfoNull {
		return nil
	}
	return r.info(h)
}

func (r *Rank) addInfo(in *info.Info, result out) { result.setHandle(r.infos.add(r, in)) }

// environment is the contents of MPI_INFO_ENV.
func (r *Rank) environment() *info.Info {
	spec := r.node.spec
	program := spec.Programs[spec.ProgramOf(r.id)]
	clip := func(value string) string { return value[:min(len(value), abi.MaxInfoVal-1)] }
	arch := "wasm" + strconv.Itoa(8*r.pointerSize)
	return info.Of("command", clip(program.Name), "argv", clip(strings.Join(program.Args, " ")),
		"maxprocs", strconv.Itoa(program.Ranks), "host", spec.HostOf(r.id), "arch", arch, memoryKinds, allKinds)
}

func (r *Rank) mpiInfoCreate(result out) { r.addInfo(&info.Info{}, result) }

func (r *Rank) mpiInfoCreateEnv(_ int, _ memory.Ptr, result out) { r.addInfo(r.environment(), result) }

func (r *Rank) mpiInfoDup(h handle, result out) { r.addInfo(r.info(h).Clone(), result) }

func (r *Rank) mpiInfoFree(variable out) {
	r.ownInfo(variable.handle())
	r.infos.remove(variable.handle())
	variable.set(abi.InfoNull)
}

func (r *Rank) mpiInfoSet(h handle, key, value string) {
	in := r.ownInfo(h)
	r.must(info.CheckKey(key))
	r.must(info.CheckValue(value))
	in.Set(key, value)
	r.infos.recharge(r, h)
}

func (r *Rank) mpiInfoDelete(h handle, key string) {
	in := r.ownInfo(h)
	r.must(info.CheckKey(key))
	if !in.Delete(key) {
		r.fail(abi.ErrInfoNokey, "the info object has no key %q", key)
	}
	r.infos.recharge(r, h)
}

// infoValue looks a key up, and sets flag to whether it is there.
func (r *Rank) infoValue(h handle, key string, flag out) (string, bool) {
	value, ok := r.info(h).Get(key)
	r.must(info.CheckKey(key))
	flag.setBool(ok)
	return value, ok
}

func (r *Rank) mpiInfoGet(h handle, key string, length int, buffer memory.Ptr, flag out) {
	room := r.length(length, "valuelen") + 1
	if value, ok := r.infoValue(h, key, flag); ok {
		r.setString(buffer, room, value, "value")
	}
}

func (r *Rank) mpiInfoGetString(h handle, key string, room out, buffer memory.Ptr, flag out) {
	if value, ok := r.infoValue(h, key, flag); ok {
		r.offerString(buffer, room, value, "value")
	}
}

// offerString writes as much of text as room says there is space for, and sets room to what all of it needs.
func (r *Rank) offerString(buffer memory.Ptr, room out, text, what string) {
	if r.length(room.get(), "the length of "+what) > 0 {
		r.setString(buffer, room.get(), text, what)
	}
	room.set(len(text) + 1)
}

func (r *Rank) mpiInfoGetValuelen(h handle, key string, length, flag out) {
	if value, ok := r.infoValue(h, key, flag); ok {
		length.set(len(value))
	}
}

func (r *Rank) mpiInfoGetNkeys(h handle, count out) { count.set(len(r.info(h).Keys())) }

func (r *Rank) mpiInfoGetNthkey(h handle, n int, key memory.Ptr) {
	keys := r.info(h).Keys()
	if n < 0 || n >= len(keys) {
		r.fail(abi.ErrArg, "there is no key number %d among %d", n, len(keys))
	}
	r.setString(key, abi.MaxInfoKey, keys[n], "key")
}
