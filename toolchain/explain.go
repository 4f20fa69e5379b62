package toolchain

import "wrun/internal/pattern"

func missing(names string) pattern.Lazy {
	return pattern.New(`(?m)(?:undefined symbol: |undeclared identifier '|error: '|type name ')(?:` + names + `)(?:'|$)`)
}

// causes are errors that a program does not have natively, each with what to do about it.
var causes = []struct {
	error  pattern.Lazy
	advice string
}{
	{missing(`fork|vfork|exec[lv]p?e?|posix_spawnp?|wait|waitpid|wrun_sys_(?:pipe2|wait4)|(?:shm|sem|msg)get`),
		"a rank cannot start other processes: run more ranks, and share memory with MPI_Win_allocate_shared"},
	{missing(`socket|connect|bind|listen|getaddrinfo|gethostbyname|getifaddrs`),
		"a rank has no network: ranks talk through MPI, and MPI_Get_processor_name names the host"},
	{missing(`dlopen|dlsym`), "a rank cannot load libraries: link them as static archives"},
	{missing(`pthread_cancel|wrun_sys_tkill`), "a thread cannot be cancelled or sent a signal: have it look at a flag"},
	{missing(`__kmpc_\w+|__tgt_\w+`), "wrun's OpenMP runtime does not have this construct: see docs/threads.md"},
	{missing(`wrun_sys_\w+`), "wrun_sys_NAME is Linux's system call NAME, which a rank does not have"},
	{pattern.New(`wasm32 object file can't be linked in wasm64 mode`),
		"an earlier wrun built that file, with 32-bit pointers: build it again, after a `make clean`"},
	{pattern.New(`error: no \w+ named '\w+' in (?:namespace 'MPI'|'MPI::)`),
		"only the common part of MPI's removed C++ bindings is provided: use its C functions for the rest"},
	{pattern.New(`only meant to be used on x86|(?:constraint|register name) '.*' in asm|undeclared identifier '_mm|'(?:arm_neon|cpuid|\w*intrin)\.h' file not`),
		"intrinsics and assembly for x86 or ARM do not compile to WebAssembly: write plain loops, which wrun vectorises"},
	{pattern.New(`unable to find library -l|unknown file type|neither Wasm object file nor|not a wasm file`),
		"native libraries and objects cannot be linked: build them from source with wrun's compilers, after a `make clean`"},
}

// explain follows the errors of clang or its linker with their causes, where those are wrun's.
func (t *Toolchain) explain(said string) {
	for _, cause := range causes {
		if cause.error.MatchString(said) {
			t.note("%s", cause.advice)
		}
	}
	t.explainFortran(said)
}
