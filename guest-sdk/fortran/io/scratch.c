/* Scratch files. They are kept in memory, since a rank may have no folder. */
#define _GNU_SOURCE
#include <errno.h>

#include "io.h"

static ssize_t read_scratch(void *cookie, char *data, size_t size) {
  struct scratch *f = cookie;
  if (f->position >= f->contents.length)
    return 0;
  if (size > f->contents.length - f->position)
    size = f->contents.length - f->position;
  memcpy(data, f->contents.data + f->position, size);
  f->position += size;
  return size;
}

/* Running out of memory here is a full disk, which the program may handle. */
static bool make_room(struct buffer *contents, size_t size) {
  if (size <= contents->room)
    return true;
  size_t room = size + size / 2;
  char *data = room > size ? realloc(contents->data, room) : NULL;
  if (!data) {
    room = size;
    data = realloc(contents->data, room);
  }
  if (!data) {
    errno = ENOSPC;
    return false;
  }
  contents->data = data;
  contents->room = room;
  return true;
}

static ssize_t write_scratch(void *cookie, const char *data, size_t size) {
  struct scratch *f = cookie;
  struct buffer *contents = &f->contents;
  if (size == 0)
    return 0;
  if (!make_room(contents, f->position + size))
    return -1;
  if (f->position > contents->length)
    memset(contents->data + contents->length, 0, f->position - contents->length);
  memcpy(contents->data + f->position, data, size);
  f->position += size;
  if (f->position > contents->length)
    contents->length = f->position;
  return size;
}

static int seek_scratch(void *cookie, off_t *offset, int whence) {
  struct scratch *f = cookie;
  if (whence == SEEK_CUR)
    *offset += f->position;
  else if (whence == SEEK_END)
    *offset += f->contents.length;
  if (*offset < 0) {
    errno = EINVAL;
    return -1;
  }
  f->position = *offset;
  return 0;
}

static int close_scratch(void *cookie) {
  struct scratch *f = cookie;
  free(f->contents.data);
  free(f);
  return 0;
}

FILE *wrun_io_open_scratch(struct scratch **scratch) {
  *scratch = wrun_io_allocate(sizeof **scratch);
  FILE *file = fopencookie(*scratch, "r+", (cookie_io_functions_t){read_scratch, write_scratch, seek_scratch, close_scratch});
  if (!file)
    free(*scratch);
  return file;
}
