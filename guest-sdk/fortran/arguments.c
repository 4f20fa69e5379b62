/* Takes arguments from Fortran's forms to C's and back. */
#include <stdio.h>
#include <string.h>

#include "fortran.h"

/* Whether an argument is one of the mpi module's variables that stand for special addresses. */
#define IS(argument, name)                \
  ({                                      \
    extern int __module_mpi_mpi_##name;   \
    argument == &__module_mpi_mpi_##name; \
  })

/* No text that MPI returns starts with this byte, which UTF-8 never uses. */
static const char UNWRITTEN = (char)0xff;

_Noreturn void wrun_f_stop(const char *why) {
  fprintf(stderr, "%s\n", why);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exit(EXIT_FAILURE);
}

void *wrun_f_allocate(size_t size) {
  void *block = malloc(size ? size : 1);
  if (!block) wrun_f_stop("no memory is left to pass an argument");
  return block;
}

void *wrun_f_address(void *argument) {
  if (IS(argument, in_place)) return MPI_IN_PLACE;
  if (IS(argument, bottom)) return MPI_BOTTOM;
  if (IS(argument, buffer_automatic)) return MPI_BUFFER_AUTOMATIC;
  if (IS(argument, status_ignore) || IS(argument, statuses_ignore)) return MPI_STATUS_IGNORE;
  if (IS(argument, unweighted)) return MPI_UNWEIGHTED;
  if (IS(argument, weights_empty)) return MPI_WEIGHTS_EMPTY;
  if (IS(argument, errcodes_ignore)) return MPI_ERRCODES_IGNORE;
  return argument;
}

char *wrun_f_text(const struct string *s, bool trim_start) {
  const char *start = s->data, *end = start + s->length;
  while (end > start && end[-1] == ' ') end--;
  while (trim_start && start < end && *start == ' ') start++;
  char *text = wrun_f_allocate(end - start + 1);
  memcpy(text, start, end - start);
  text[end - start] = '\0';
  return text;
}

/* Returns room for the longest text that MPI returns. */
char *wrun_f_room(void) {
  char *room = wrun_f_allocate(MPI_MAX_LIBRARY_VERSION_STRING);
  room[0] = UNWRITTEN;
  return room;
}

void wrun_f_fill(struct string *s, char *room) {
  if (room[0] != UNWRITTEN) {
    memset(s->data, ' ', s->length);
    memcpy(s->data, room, strnlen(room, s->length));
  }
  free(room);
}

int *wrun_f_flags(const bool *logicals, int count) {
  int *flags = wrun_f_allocate(count > 0 ? count * sizeof *flags : 0);
  for (int i = 0; i < count; i++) flags[i] = logicals[i];
  return flags;
}

int wrun_f_dimensions(MPI_Comm comm) {
  int count = 0;
  MPI_Cartdim_get(comm, &count);
  return count;
}

/* Copies an integer to one of another size. */
void wrun_f_resize(void *to, int to_size, const void *from, int from_size) {
  int64_t value = ((const signed char *)from)[from_size - 1] < 0 ? -1 : 0;
  memcpy(&value, from, from_size);
  memcpy(to, &value, to_size);
}

/* wrun fc passes the size of the element in place of the variable. */
SUBROUTINE(sizeof, const int *element, int *size, int *ierror) {
  *size = *element;
  *ierror = MPI_SUCCESS;
}

/* Its work is done by being a call that the optimiser cannot see into. */
SUBROUTINE(f_sync_reg, void *buffer) { (void)buffer; }

SUBROUTINE(pcontrol, const int *level) { MPI_Pcontrol(*level); }

MPI_Aint mpi_aint_add_(const MPI_Aint *base, const MPI_Aint *disp) { return MPI_Aint_add(*base, *disp); }

MPI_Aint mpi_aint_diff_(const MPI_Aint *a, const MPI_Aint *b) { return MPI_Aint_diff(*a, *b); }
