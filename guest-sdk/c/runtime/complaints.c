/* glibc's error: a line on stderr that starts with the program's name. */
#define _GNU_SOURCE
#include <error.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

WEAK void error(int status, int cause, const char *format, ...) {
  fflush(stdout);
  fprintf(stderr, "%s: ", program_invocation_name);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  if (cause) fprintf(stderr, ": %s", strerror(cause));
  fputc('\n', stderr);
  if (status) exit(status);
}
