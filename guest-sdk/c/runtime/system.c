#include <errno.h>
#include <stdlib.h>

/* A rank has no shell, and C lets system say so. */
int system(const char *command) {
  if (!command)
    return 0;
  errno = ENOSYS;
  return -1;
}
