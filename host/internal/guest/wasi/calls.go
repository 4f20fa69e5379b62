package wasi

import (
	"fmt"
	"slices"
)

// The names that modules import from: WASI's, and that of wrun's own additions.
const (
	ImportModule = "wasi_snapshot_preview1"
	ExtraModule  = "wrun_sandbox_1"
)

// Import is one function of WASI. Its types have one letter a value: i for i32, I for i64.
type Import struct {
	Params, Results string
	do              func(*Process, args) errno
}

// Lookup finds a function of either module.
func Lookup(module, name string) (Import, bool) {
	i, ok := map[string]map[string]Import{ImportModule: imports, ExtraModule: extras}[module][name]
	return i, ok
}

var extras = map[string]Import{
	"variable_missing": {"ii", "i", (*Process).variableMissing},
}

// Prices in steps, roughly what the host spends.
const (
	callSteps    = 50
	syscallSteps = 2000
)

// Call takes its parameters from stack and leaves the error number there.
func (i Import) Call(p *Process, stack []uint64) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case errno:
			stack[0] = uint64(cause)
		default:
			panic(cause)
		}
	}()
	p.thread.Spend(callSteps + p.Collect())
	stack[0] = uint64(i.do(p, stack))
}

var imports = map[string]Import{
	"args_get":          {"ii", "i", func(p *Process, a args) errno { return p.putStrings(p.Args, a) }},
	"args_sizes_get":    {"ii", "i", func(p *Process, a args) errno { return p.putSizes(p.Args, a) }},
	"environ_get":       {"ii", "i", func(p *Process, a args) errno { return p.putStrings(p.environ(), a) }},
	"environ_sizes_get": {"ii", "i", func(p *Process, a args) errno { return p.putSizes(p.environ(), a) }},
	"proc_exit":         {"i", "", func(_ *Process, a args) errno { panic(Exit{int(int32(a[0]))}) }},
	"proc_raise":        {"i", "i", func(_ *Process, a args) errno { panic(fmt.Errorf("signal %d", a.u32(0))) }},
	"random_get":        {"ii", "i", (*Process).randomGet},

	"clock_res_get":  {"ii", "i", (*Process).clockResGet},
	"clock_time_get": {"iIi", "i", (*Process).clockTimeGet},
	"poll_oneoff":    {"iiii", "i", (*Process).pollOneoff},
	"sched_yield":    {"", "i", func(p *Process, _ args) errno { p.thread.Yield(); return success }},

	"fd_read":   {"iiii", "i", (*Process).fdRead},
	"fd_write":  {"iiii", "i", (*Process).fdWrite},
	"fd_pread":  {"iiiIi", "i", (*Process).fdPread},
	"fd_pwrite": {"iiiIi", "i", (*Process).fdPwrite},
	"fd_seek":   {"iIii", "i", (*Process).fdSeek},
	"fd_tell":   {"ii", "i", func(p *Process, a args) errno { return p.fdSeek(args{a[0], 0, 1, a[1]}) }},

	"fd_close":              {"i", "i", (*Process).fdClose},
	"fd_renumber":           {"ii", "i", (*Process).fdRenumber},
	"fd_fdstat_get":         {"ii", "i", (*Process).fdFdstatGet},
	"fd_fdstat_set_flags":   {"ii", "i", (*Process).fdFdstatSetFlags},
	"fd_fdstat_set_rights":  {"iII", "i", refuse(errNotSup)},
	"fd_prestat_get":        {"ii", "i", (*Process).fdPrestatGet},
	"fd_prestat_dir_name":   {"iii", "i", (*Process).fdPrestatDirName},
	"fd_advise":             {"iIIi", "i", func(p *Process, a args) errno { p.file(a); return success }},
	"fd_allocate":           {"iII", "i", (*Process).fdAllocate},
	"fd_datasync":           {"i", "i", (*Process).fdSync},
	"fd_sync":               {"i", "i", (*Process).fdSync},
	"fd_filestat_get":       {"ii", "i", (*Process).fdFilestatGet},
	"fd_filestat_set_size":  {"iI", "i", (*Process).fdFilestatSetSize},
	"fd_filestat_set_times": {"iIIi", "i", (*Process).fdFilestatSetTimes},
	"fd_readdir":            {"iiiIi", "i", (*Process).fdReaddir},

	"path_open":               {"iiiiiIIii", "i", (*Process).pathOpen},
	"path_create_directory":   {"iii", "i", (*Process).pathCreateDirectory},
	"path_remove_directory":   {"iii", "i", func(p *Process, a args) errno { return p.pathRemove(a, true) }},
	"path_unlink_file":        {"iii", "i", func(p *Process, a args) errno { return p.pathRemove(a, false) }},
	"path_rename":             {"iiiiii", "i", (*Process).pathRename},
	"path_link":               {"iiiiiii", "i", (*Process).pathLink},
	"path_readlink":           {"iiiiii", "i", (*Process).pathReadlink},
	"path_filestat_get":       {"iiiii", "i", (*Process).pathFilestatGet},
	"path_filestat_set_times": {"iiiiIIi", "i", (*Process).pathFilestatSetTimes},
	// A link that a rank left behind would lead the user's own tools out of the folder.
	"path_symlink": {"iiiii", "i", refuse(errPerm)},

	"sock_accept":   {"iii", "i", (*Process).noSocket},
	"sock_recv":     {"iiiiii", "i", (*Process).noSocket},
	"sock_send":     {"iiiii", "i", (*Process).noSocket},
	"sock_shutdown": {"ii", "i", (*Process).noSocket},
}

func refuse(e errno) func(*Process, args) errno {
	return func(*Process, args) errno { return e }
}

func (p *Process) noSocket(a args) errno {
	if p.descriptor(a.u32(0)).preopened { // the program has not opened it, so on Linux there would be none
		return errBadF
	}
	return errNotSock
}

func (p *Process) environ() []string {
	return append(p.Env(), "PWD="+p.Files.workDir)
}

// putSizes stores the number of strings at a[0], and their bytes with terminators at a[1].
func (p *Process) putSizes(list []string, a args) errno {
	size := 0
	for _, s := range list {
		size += len(s) + 1
	}
	p.put32(a.u32(0), len(list))
	p.put32(a.u32(1), size)
	p.thread.Spend(size)
	return success
}

// putStrings stores terminated strings from a[1] on, and an array of their addresses at a[0].
func (p *Process) putStrings(list []string, a args) errno {
	addresses := p.bytes(a.u32(0), 4*uint64(len(list)))
	at := a.u32(1)
	for i, s := range list {
		le.PutUint32(addresses[4*i:], at)
		text := p.bytes(at, uint64(len(s))+1)
		text[copy(text, s)] = 0
		at += uint32(len(text))
		p.thread.Spend(len(text))
	}
	return success
}

// chunk is how much of a long transfer is done between two chances to yield or stop.
const chunk = 64 << 10

func (p *Process) randomGet(a args) errno {
	for part := range slices.Chunk(p.slice(a, 0), chunk) {
		_, _ = p.randomSource().Read(part) // both kinds always fill it
		p.thread.Spend(len(part))
	}
	return success
}
