/* The calls of err.h and error.h: a line on stderr that starts with the program's name. */
#include <err.h>
#include <errno.h>
#include <error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/api.h>

#define WEAK __attribute__((weak))

static void print_program_name(void) {
  size_t count, size;
  if (__wasi_args_sizes_get(&count, &size) != 0 || count == 0) return;
  uint8_t *starts[count], text[size];
  if (__wasi_args_get(starts, text) == 0) fprintf(stderr, "%s: ", text);
}

static void complain(int cause, const char *format, va_list values) {
  fflush(stdout);
  print_program_name();
  if (format) vfprintf(stderr, format, values);
  fprintf(stderr, "%s%s\n", format && cause ? ": " : "", cause ? strerror(cause) : "");
}

#define COMPLAIN(cause, format)      \
  va_list values;                    \
  va_start(values, format);          \
  complain(cause, format, values);   \
  va_end(values)

WEAK void warn(const char *format, ...) { COMPLAIN(errno, format); }
WEAK void warnx(const char *format, ...) { COMPLAIN(0, format); }

WEAK void err(int status, const char *format, ...) {
  COMPLAIN(errno, format);
  exit(status);
}

WEAK void errx(int status, const char *format, ...) {
  COMPLAIN(0, format);
  exit(status);
}

WEAK void error(int status, int cause, const char *format, ...) {
  COMPLAIN(cause, format);
  if (status) exit(status);
}
