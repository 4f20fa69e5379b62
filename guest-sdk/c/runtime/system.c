#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* A rank has no shell, and C lets system say so. */
int system(const char *command) {
  if (!command)
    return 0;
  errno = ENOSYS;
  return -1;
}

FILE *popen(const char *command, const char *mode) {
    (void)command, (void)mode;
    errno = ENOSYS;
    return NULL;
}

int pclose(FILE *stream) {
    (void)stream;
    errno = ECHILD;
    return -1;
}
