/* Temporary files, which wasi-libc leaves out. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

struct memory_file {
  char *bytes;
  size_t size, room, at;
};

static ssize_t read_memory(void *cookie, char *to, size_t count) {
  struct memory_file *f = cookie;
  if (f->at >= f->size) return 0;
  if (count > f->size - f->at) count = f->size - f->at;
  memcpy(to, f->bytes + f->at, count);
  f->at += count;
  return count;
}

static ssize_t write_memory(void *cookie, const char *from, size_t count) {
  struct memory_file *f = cookie;
  if (count == 0) return 0;
  if (count > SSIZE_MAX - f->at) return errno = EFBIG, -1;
  size_t end = f->at + count;
  if (end > f->room) {
    char *bytes = realloc(f->bytes, end + end / 2);
    if (!bytes) return -1;
    f->bytes = bytes, f->room = end + end / 2;
  }
  if (f->at > f->size) memset(f->bytes + f->size, 0, f->at - f->size);
  memcpy(f->bytes + f->at, from, count);
  f->at = end, f->size = end > f->size ? end : f->size;
  return count;
}

static int seek_memory(void *cookie, off_t *offset, int whence) {
  struct memory_file *f = cookie;
  *offset += whence == SEEK_CUR ? f->at : whence == SEEK_END ? f->size : 0;
  if (*offset < 0 || *offset > SSIZE_MAX) return errno = EINVAL, -1;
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
  FILE *stream = f ? fopencookie(f, "w+", (cookie_io_functions_t){read_memory, write_memory, seek_memory, close_memory}) : NULL;
  if (!stream) free(f);
  return stream;
}

/* Fills in the last six characters of a name until `create` finds it free. */
static int create_unique(char *name, int (*create)(const char *)) {
  size_t length = strlen(name);
  if (length < 6 || strcmp(name + length - 6, "XXXXXX") != 0) return errno = EINVAL, -1;
  for (;;) {
    for (size_t i = length - 6; i < length; i++) name[i] = 'a' + arc4random_uniform(26);
    int result = create(name);
    if (result >= 0 || errno != EEXIST) return result;
  }
}

static int create_file(const char *name) { return open(name, O_RDWR | O_CREAT | O_EXCL, 0600); }
static int create_folder(const char *name) { return mkdir(name, 0700); }

WEAK int mkstemp(char *name) { return create_unique(name, create_file); }
WEAK char *mkdtemp(char *name) { return create_unique(name, create_folder) < 0 ? NULL : name; }
