/* A rank has no shell. Programs seldom check these calls' results, so the first failure is also said aloud. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel.h"

static void refuse(const char *command) {
  static int said;
  if (!said)
    fprintf(stderr, "a wrun rank cannot start other programs, so this was not run: %s\n", command);
  said = 1;
  errno = ENOSYS;
}

WEAK int system(const char *command) {
  if (!command)
    return 0;
  refuse(command);
  return -1;
}

WEAK FILE *popen(const char *command, const char *mode) {
  (void)mode;
  refuse(command);
  return NULL;
}

WEAK int pclose(FILE *stream) {
  (void)stream;
  errno = ECHILD;
  return -1;
}
