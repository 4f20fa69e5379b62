/* Small calls that wasi-libc leaves out. They are weak, because a program may
 * have its own function of the same name. */
#include <malloc.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

enum { NOBODY = 65534 };

WEAK int getpagesize(void) { return sysconf(_SC_PAGESIZE); }
WEAK pid_t getppid(void) { return 1; }
WEAK uid_t getuid(void) { return NOBODY; }
WEAK uid_t geteuid(void) { return NOBODY; }

/* A rank's time zone is always UTC. */
WEAK void tzset(void) {}

WEAK void *memalign(size_t align, size_t size) { return aligned_alloc(align, size); }
WEAK void *valloc(size_t size) { return aligned_alloc(getpagesize(), size); }
