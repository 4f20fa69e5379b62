/* What a rank learns about itself and its machine. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel.h"

enum { FIRST_PID = 1000, MOST_FILES = 256 };

/* Programs seed their random numbers from this, so each rank has its own. */
SYSCALL0(getpid) {
  static pid_t pid;
  if (pid == 0) pid = FIRST_PID + atoi(getenv("PMI_RANK") ?: "0");
  return pid;
}

SYSCALL0(getppid) {
  return 1;
}

/* The host sets HOSTNAME to the name of the rank's node. */
SYSCALL1(uname, struct utsname *, name) {
  *name = (struct utsname){.sysname = "Linux", .release = "wrun", .version = "wrun", .machine = "wasm64"};
  strlcpy(name->nodename, getenv("HOSTNAME") ?: "localhost", sizeof name->nodename);
  return 0;
}

/* A rank sees its share of the node's cores. wrun places its threads on the real ones. */
SYSCALL3(sched_getaffinity, pid_t, process, size_t, size, cpu_set_t *, set) {
  if (size < sizeof(long)) return -EINVAL;
  memset(set, 0, size);
  for (int i = 0, count = wrun_processors(); i < count; i++) CPU_SET_S(i, size, set);
  return size;
}

SYSCALL0(sched_setaffinity) {
  return 0;
}

SYSCALL2(getcpu, unsigned *, processor, unsigned *, node) {
  if (processor) *processor = 0;
  if (node) *node = 0;
  return 0;
}

SYSCALL1(sysinfo, struct sysinfo *, machine) {
  size_t most = (1UL << 32) - WASM_PAGE, used = __builtin_wasm_memory_size(0) * WASM_PAGE;
  *machine = (struct sysinfo){.totalram = most, .freeram = most - used, .procs = 1, .mem_unit = 1};
  return 0;
}

/* malloc alone grows the memory, so the break only tells how far it has. */
SYSCALL0(brk) {
  return __builtin_wasm_memory_size(0) * WASM_PAGE;
}

static rlim_t limit_of(int resource) {
  /* The stack comes first in memory, so it ends where the data begins. */
  extern char __global_base;
  if (resource == RLIMIT_STACK) return (size_t)&__global_base - WRUN_NULL_GUARD;
  return resource == RLIMIT_NOFILE ? MOST_FILES : RLIM_INFINITY;
}

#undef prlimit64 /* which a header makes another name for prlimit */

SYSCALL4(prlimit64, pid_t, process, int, resource, const struct rlimit *, wanted, struct rlimit *, limit) {
  if (wanted) return -EPERM;
  *limit = (struct rlimit){limit_of(resource), limit_of(resource)};
  return 0;
}

/* musl keeps this in reserve for kernels that lack the one above. */
SYSCALL0(getrlimit) {
  return -ENOSYS;
}

WEAK int setrlimit(int resource, const struct rlimit *limit) {
  return prlimit(0, resource, limit, NULL);
}

SYSCALL2(getrandom, void *, to, size_t, size) {
  long status = size == 0 ? 0 : wrun_status(wasi_random_get(for_host(to), at_most_32_bits(size)));
  return status ? status : (long)size;
}

WEAK void arc4random_buf(void *to, size_t size) {
  getrandom(to, size, 0);
}

WEAK uint32_t arc4random(void) {
  uint32_t value = 0;
  arc4random_buf(&value, sizeof value);
  return value;
}

WEAK uint32_t arc4random_uniform(uint32_t bound) {
  /* The lowest values are drawn again, so that each remainder is as likely. */
  while (bound > 1) {
    uint32_t value = arc4random();
    if (value >= -bound % bound) return value % bound;
  }
  return 0;
}

long wrun_sys_futex(long, long, long, long, long, long);

/* For the calls that programs make by number, because glibc was late to wrap them. */
WEAK long syscall(long number, ...) {
  long a[4] = {0};
  va_list list;
  va_start(list, number);
  for (int i = 0; i < 4; i++) a[i] = va_arg(list, long);
  va_end(list);
  long result = -ENOSYS;
  if (number == SYS_getpid) result = getpid();
  if (number == SYS_gettid) result = gettid();
  if (number == SYS_getcpu) result = wrun_sys_getcpu(a[0], a[1], 0, 0, 0, 0);
  if (number == SYS_getrandom) result = wrun_sys_getrandom(a[0], a[1], 0, 0, 0, 0);
  if (number == SYS_futex) result = wrun_sys_futex(a[0], a[1], a[2], a[3], 0, 0);
  if (result >= 0) return result;
  errno = -result;
  return -1;
}
