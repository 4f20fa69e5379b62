/* tmpfile. musl's would need /tmp to be granted. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

struct memory_file {
  char *bytes;
  size_t size, room, at;
};

static ssize_t read_memory(void *cookie, char *to, size_t count) {
  struct memory_file *f = cookie;
  if (f->at >= f->size)
    return 0;
  if (count > f->size - f->at)
    count = f->size - f->at;
  memcpy(to, f->bytes + f->at, count);
  f->at += count;
  return count;
}

static ssize_t write_memory(void *cookie, const char *from, size_t count) {
  struct memory_file *f = cookie;
  if (count == 0)
    return 0;
  if (count > SSIZE_MAX - f->at) {
    errno = EFBIG;
    return -1;
  }
  size_t end = f->at + count;
  if (end > f->room) {
    char *bytes = realloc(f->bytes, end + end / 2);
    if (!bytes)
      return -1;
    f->bytes = bytes;
    f->room = end + end / 2;
  }
  if (f->at > f->size)
    memset(f->bytes + f->size, 0, f->at - f->size);
  memcpy(f->bytes + f->at, from, count);
  f->at = end;
  if (end > f->size)
    f->size = end;
  return count;
}

static int seek_memory(void *cookie, off_t *offset, int whence) {
  struct memory_file *f = cookie;
  if (whence == SEEK_CUR)
    *offset += f->at;
  else if (whence == SEEK_END)
    *offset += f->size;
  if (*offset < 0) {
    errno = EINVAL;
    return -1;
  }
  f->at = *offset;
  return 0;
}

static int close_memory(void *cookie) {
  free(((struct memory_file *)cookie)->bytes);
  free(cookie);
  return 0;
}

/* The file is in the rank's memory, so it needs no granted folder. */
WEAK FILE *tmpfile(void) {
  struct memory_file *f = calloc(1, sizeof *f);
  if (!f)
    return NULL;
  FILE *stream = fopencookie(f, "w+", (cookie_io_functions_t){read_memory, write_memory, seek_memory, close_memory});
  if (!stream)
    free(f);
  return stream;
}
