/* A system call is a function in wrun's runtime, and its "number" is that function's address: syscall_functions.h,
 * which `wrun setup` generates, defines SYS_read as wrun_sys_read, and so on.
 *
 * So a program links only the calls that it can reach, and one that a rank does not have is a link error.
 * That also gives configure scripts true answers. */
#include "syscall_functions.h"

#define __SYSCALL_LL_E(x) (x)
#define __SYSCALL_LL_O(x) (x)
#define IPC_64 0

#define WRUN_SYSCALL static inline __attribute__((always_inline)) long

WRUN_SYSCALL __syscall6(long call, long a, long b, long c, long d, long e, long f) {
  return ((wrun_syscall *)call)(a, b, c, d, e, f);
}

WRUN_SYSCALL __syscall5(long call, long a, long b, long c, long d, long e) {
  return __syscall6(call, a, b, c, d, e, 0);
}

WRUN_SYSCALL __syscall4(long call, long a, long b, long c, long d) {
  return __syscall6(call, a, b, c, d, 0, 0);
}

WRUN_SYSCALL __syscall3(long call, long a, long b, long c) {
  return __syscall6(call, a, b, c, 0, 0, 0);
}

WRUN_SYSCALL __syscall2(long call, long a, long b) {
  return __syscall6(call, a, b, 0, 0, 0, 0);
}

WRUN_SYSCALL __syscall1(long call, long a) {
  return __syscall6(call, a, 0, 0, 0, 0, 0);
}

WRUN_SYSCALL __syscall0(long call) {
  return __syscall6(call, 0, 0, 0, 0, 0, 0);
}
