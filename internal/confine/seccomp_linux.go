package confine

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

var allowedCalls = []uint32{
	// The runtimes of Go and, in a build that links it, of C.
	unix.SYS_FUTEX, unix.SYS_SCHED_YIELD, unix.SYS_NANOSLEEP, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_CTL,
	unix.SYS_EPOLL_CREATE1, unix.SYS_EVENTFD2, unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_GETTIMEOFDAY,
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK,
	unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_SCHED_GETAFFINITY, unix.SYS_GETRANDOM, unix.SYS_GETRUSAGE,
	unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_RESTART_SYSCALL, unix.SYS_RSEQ, unix.SYS_SET_ROBUST_LIST,
	unix.SYS_TIMER_CREATE, unix.SYS_TIMER_SETTIME, unix.SYS_TIMER_DELETE, unix.SYS_SETITIMER, unix.SYS_PPOLL,
	// Memory and segments.
	unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_MINCORE, unix.SYS_BRK,
	unix.SYS_MEMFD_CREATE,
	// Files, as far as Landlock lets them be reached.
	unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64,
	unix.SYS_PREADV, unix.SYS_PWRITEV, unix.SYS_LSEEK, unix.SYS_OPENAT, unix.SYS_CLOSE, unix.SYS_FCNTL,
	unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_FTRUNCATE, unix.SYS_FSYNC, unix.SYS_GETDENTS64, unix.SYS_GETCWD,
	unix.SYS_MKDIRAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_LINKAT, unix.SYS_READLINKAT, unix.SYS_UTIMENSAT,
	// The socket that a node already has.
	unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_SENDTO, unix.SYS_RECVMSG, unix.SYS_RECVMMSG, unix.SYS_RECVFROM,
}

// Offsets in the kernel's struct seccomp_data.
const (
	numberOffset   = 0
	archOffset     = 4
	argumentOffset = 16 // the low half of the first
)

// filter is written out here because the libraries for it cost every start of wrun half a millisecond.
func filter() []bpf.Instruction {
	load := func(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	// Callers know how to do without a call that does not exist: libc then uses clone for clone3.
	refuse := bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
	program := []bpf.Instruction{
		load(archOffset), bpf.JumpIf{Cond: bpf.JumpEqual, Val: auditArch, SkipTrue: 1}, refuse, load(numberOffset),
	}
	onlyIf := func(call uint32, test bpf.JumpTest, value uint32) {
		program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: call, SkipFalse: 4},
			load(argumentOffset), bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}, allow, refuse)
	}
	onlyIf(unix.SYS_CLONE, bpf.JumpBitsSet, unix.CLONE_THREAD)
	onlyIf(unix.SYS_TGKILL, bpf.JumpEqual, uint32(os.Getpid()))
	onlyIf(unix.SYS_KILL, bpf.JumpEqual, uint32(os.Getpid()))
	calls := slices.Concat(allowedCalls, archCalls)
	for i, call := range calls {
		program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: call, SkipTrue: uint8(len(calls) - i)})
	}
	return append(program, refuse, allow)
}

func restrictCalls() error {
	code, err := bpf.Assemble(filter())
	if err != nil {
		return err
	}
	// The promise to gain no privileges is a thread's, and the filter passes it on to the others.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC,
		uintptr(unsafe.Pointer(&program)))
	switch {
	case errno != 0:
		return fmt.Errorf("%w (%w)", ErrUnavailable, errno)
	case thread != 0:
		return fmt.Errorf("thread %d has a filter of its own", thread)
	}
	return nil
}
