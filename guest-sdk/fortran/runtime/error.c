#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNTIME_ERROR_STATUS = 2 };

void wrun_f_fail(SOURCE, const char *format, ...) {
  fflush(stdout);
  if (file && line > 0)
    fprintf(stderr, "At line %d of file %s\n", line, file);
  fputs("Fortran runtime error: ", stderr);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(RUNTIME_ERROR_STATUS);
}
