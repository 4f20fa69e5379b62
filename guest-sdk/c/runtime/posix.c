/* Small calls that wasi-libc leaves out. They are weak, because a program may
 * have its own function of the same name. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pwd.h>
#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

enum { NOBODY = 65534, FIRST_PID = 1000 };

WEAK int getpagesize(void) { return sysconf(_SC_PAGESIZE); }

/* Programs seed their random numbers from this, so each rank has its own. */
WEAK pid_t getpid(void) {
  const char *rank = getenv("PMI_RANK");
  return FIRST_PID + (rank ? atoi(rank) : 0);
}

WEAK pid_t getppid(void) { return 1; }
WEAK uid_t getuid(void) { return NOBODY; }
WEAK uid_t geteuid(void) { return NOBODY; }
WEAK gid_t getgid(void) { return NOBODY; }
WEAK gid_t getegid(void) { return NOBODY; }
WEAK char *getlogin(void) { return "nobody"; }

WEAK struct passwd *getpwuid(uid_t user) {
  static struct passwd nobody = {"nobody", "", NOBODY, NOBODY, "", "/", ""};
  return user == NOBODY ? &nobody : NULL;
}

/* A rank sees one processor, as sysconf says too. wrun places it on the real ones. */
WEAK int sched_getcpu(void) { return 0; }

WEAK int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set) {
  (void)process;
  CPU_ZERO_S(size, set);
  CPU_SET_S(0, size, set);
  return 0;
}

WEAK int sched_setaffinity(pid_t process, size_t size, const cpu_set_t *set) { return (void)process, (void)size, (void)set, 0; }

/* A rank's time zone is always UTC. */
WEAK void tzset(void) {}

WEAK void *memalign(size_t align, size_t size) { return aligned_alloc(align, size); }
WEAK void *valloc(size_t size) { return aligned_alloc(getpagesize(), size); }

/* Advice, which a system is free to ignore. A rank's memory has no pages to drop. */
WEAK int mallopt(int option, int value) { return (void)option, (void)value, 1; }
WEAK int malloc_trim(size_t keep) { return (void)keep, 0; }
WEAK int posix_madvise(void *start, size_t size, int advice) { return (void)start, (void)size, (void)advice, 0; }

WEAK int madvise(void *start, size_t size, int advice) {
  if (advice == MADV_DONTNEED) return errno = EINVAL, -1; /* programs count on it to clear memory */
  return posix_madvise(start, size, advice);
}

/* No other thread can hold a stream. */
WEAK void flockfile(FILE *stream) { (void)stream; }
WEAK void funlockfile(FILE *stream) { (void)stream; }

WEAK void longjmp(jmp_buf place, int value) {
  (void)place, (void)value;
  fputs("longjmp was called, and a wrun rank cannot unwind its stack: return an error code instead\n", stderr);
  abort();
}
