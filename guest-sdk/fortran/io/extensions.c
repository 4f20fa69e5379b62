/* GNU's intrinsic procedures on units: flush, fseek, ftell and fnum. */
#include <errno.h>

#include "io.h"

/* flang passes -1 when the call names no unit. */
void RUNTIME(Flush)(int number) {
  if (number == -1) {
    fflush(NULL);
    return;
  }
  struct unit *u = wrun_io_find_unit(number);
  if (u && u->writing)
    fflush(u->file);
}

/* Whence is 0, 1 or 2, as in C. Returns 0 or an errno. */
int RUNTIME(Fseek)(int number, int64_t offset, int whence, SOURCE) {
  (void)file;
  (void)line;
  struct unit *u = wrun_io_find_unit(number);
  if (!u)
    return EBADF;
  return wrun_io_seek(u, offset, whence) ? 0 : errno;
}

int64_t RUNTIME(Ftell)(int number) {
  struct unit *u = wrun_io_find_unit(number);
  return u ? wrun_io_offset(u) : -1;
}

/* flang takes fnum for an external function, so the program may have its own. */
__attribute__((weak)) int fnum_(const int *number) {
  struct unit *u = wrun_io_find_unit(*number);
  return u ? fileno(u->file) : -1;
}
