#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNTIME_ERROR_STATUS = 2 };

static void print_error(SOURCE, const char *format, va_list values) {
  fflush(stdout);
  if (file && line > 0)
    fprintf(stderr, "At line %d of file %s\n", line, file);
  fputs("Fortran runtime error: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
}

void wrun_f_fail(SOURCE, const char *format, ...) {
  va_list values;
  va_start(values, format);
  print_error(file, line, format, values);
  va_end(values);
  exit(RUNTIME_ERROR_STATUS);
}

void wrun_f_trap(const char *format, ...) {
  va_list values;
  va_start(values, format);
  print_error(NULL, 0, format, values);
  va_end(values);
  __builtin_trap();
}
