/* The table of descriptors. It is the rank's own, so that numbers are those of Linux and dup works. */
#define _GNU_SOURCE
#include "descriptors.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { FIRST_DESCRIPTORS = 8, MOST_DESCRIPTORS = 256 };

/* The table starts small, as a whole one would cost each of thousands of ranks a page. */
static struct descriptor first_table[FIRST_DESCRIPTORS];
static struct descriptor *table = first_table;
static unsigned table_size = FIRST_DESCRIPTORS;

static bool enlarge_table(void) {
  struct descriptor *whole = calloc(MOST_DESCRIPTORS, sizeof *whole);
  if (!whole) return false;
  table = memcpy(whole, first_table, sizeof first_table);
  table_size = MOST_DESCRIPTORS;
  return true;
}

const char *wrun_working_directory = "/";

void wrun_start_descriptors(const char *working_directory) {
  for (int fd = 0; fd < 3; fd++) table[fd] = (struct descriptor){.kind = OF_HOST, .host = fd, .flags = fd == 0 ? O_RDONLY : O_WRONLY};
  if (working_directory) wrun_working_directory = working_directory;
}

struct descriptor *wrun_descriptor(int fd) {
  return (unsigned)fd < table_size && table[fd].kind != CLOSED ? &table[fd] : NULL;
}

int wrun_host_descriptor(int fd) {
  struct descriptor *d = wrun_descriptor(fd);
  return d && d->kind == OF_HOST ? d->host : -1;
}

int wrun_free_descriptor(int lowest) {
  for (unsigned fd = lowest; fd < MOST_DESCRIPTORS; fd++) {
    if (fd >= table_size && !enlarge_table()) return -ENOMEM;
    if (table[fd].kind == CLOSED) return fd;
  }
  return -EMFILE;
}

void wrun_set_descriptor(int fd, struct descriptor descriptor) {
  table[fd] = descriptor;
}

SYSCALL1(close, int, fd) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  if (!wrun_descriptor(fd)) return -EBADF;
  int host = wrun_host_descriptor(fd);
  table[fd].kind = CLOSED;
  if (host < 0) return 0;
  for (unsigned other = 0; other < table_size; other++)
    if (wrun_host_descriptor(other) == host) return 0;
  return wrun_status(wasi_fd_close(host));
}

static long duplicate(int fd, int lowest) {
  if (!wrun_descriptor(fd)) return -EBADF;
  int copy = wrun_free_descriptor(lowest);
  if (copy >= 0) table[copy] = table[fd];
  return copy;
}

SYSCALL1(dup, int, fd) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  return duplicate(fd, 0);
}

SYSCALL2(dup3, int, fd, int, copy) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  if (fd == copy) return -EINVAL;
  if (!wrun_descriptor(fd) || (unsigned)copy >= MOST_DESCRIPTORS) return -EBADF;
  sys_close(copy, 0, 0, 0, 0, 0);
  return duplicate(fd, copy);
}

SYSCALL3(fcntl, int, fd, int, command, int, argument) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  struct descriptor *d = wrun_descriptor(fd);
  if (!d) return -EBADF;
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return duplicate(fd, argument);
    case F_GETFD:
    case F_SETFD: /* its one flag is for exec */
      return 0;
    case F_GETFL:
      return d->flags & (O_ACCMODE | O_APPEND | O_SYNC);
    case F_SETFL:
      d->flags = (d->flags & ~O_APPEND) | (argument & O_APPEND);
      return d->kind == OF_HOST ? wrun_status(wasi_fd_fdstat_set_flags(d->host, argument & O_APPEND ? WASI_APPEND : 0)) : 0;
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
      return -ENOLCK;
  }
  return -EINVAL;
}

/* The job's output counts as a terminal, so that musl sends each line at once and lines keep the order that MPI gives them. */
SYSCALL3(ioctl, int, fd, int, request, struct winsize *, size) {
  if (!wrun_descriptor(fd)) return -EBADF;
  struct wasi_fdstat status;
  if (request != TIOCGWINSZ || wasi_fd_fdstat_get(wrun_host_descriptor(fd), for_host(&status)) != 0) return -ENOTTY;
  if (status.type != WASI_CHARACTER_DEVICE || status.rights & WASI_MAY_SEEK) return -ENOTTY;
  *size = (struct winsize){.ws_row = 24, .ws_col = 80};
  return 0;
}
