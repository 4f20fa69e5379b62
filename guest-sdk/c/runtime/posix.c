/* Small calls that wasi-libc leaves out. They are weak, because a program may
 * have its own function of the same name. */
#include <malloc.h>
#include <stdlib.h>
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

/* A rank's time zone is always UTC. */
WEAK void tzset(void) {}

WEAK void *memalign(size_t align, size_t size) { return aligned_alloc(align, size); }
WEAK void *valloc(size_t size) { return aligned_alloc(getpagesize(), size); }
