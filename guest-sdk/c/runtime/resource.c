/* Process clocks and limits. WASI has no processor time, so time since the rank
 * started stands in for it. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, WASM_PAGE_KIB = 64 };

static long long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * NANOSECONDS + t.tv_nsec;
}

static long long start;

__attribute__((constructor)) static void note_start(void) { start = now(); }

static long long elapsed(long per_second) { return (now() - start) / (NANOSECONDS / per_second); }

__attribute__((weak)) clock_t clock(void) { return elapsed(CLOCKS_PER_SEC); }

__attribute__((weak)) clock_t times(struct tms *used) {
  clock_t ticks = elapsed(sysconf(_SC_CLK_TCK));
  if (used)
    *used = (struct tms){.tms_utime = ticks};
  return ticks;
}

int getrusage(int who, struct rusage *usage) {
  *usage = (struct rusage){0};
  if (who == RUSAGE_CHILDREN)
    return 0;
  long long microseconds = elapsed(1000000);
  usage->ru_utime.tv_sec = microseconds / 1000000;
  usage->ru_utime.tv_usec = microseconds % 1000000;
  usage->ru_maxrss = __builtin_wasm_memory_size(0) * WASM_PAGE_KIB;
  return 0;
}

int getrlimit(int resource, struct rlimit *limit) {
  /* The stack comes first in memory, so it ends where the data begins. */
  extern char __global_base;
  limit->rlim_cur = resource == RLIMIT_STACK ? (size_t)&__global_base : RLIM_INFINITY;
  limit->rlim_max = limit->rlim_cur;
  return 0;
}

int setrlimit(int resource, const struct rlimit *limit) {
  (void)resource;
  (void)limit;
  errno = EPERM;
  return -1;
}
