/* Makes a stream, for fopen and fdopen. musl's have 1 KiB of buffer, which costs too many system calls. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libc.h"
#include "stdio_impl.h"

enum { BUFFER_SIZE = 16384 };

/* The first write to a file. freopen hands this function to stdout, but leaves that the buffering of a terminal. */
static size_t write_first(FILE *file, const unsigned char *text, size_t length) {
  file->write = __stdio_write;
  size_t written = __stdio_write(file, text, length);
  if (file != stdout || (file->flags & (F_SVB | F_ERR)))
    return written;
  file->lbf = EOF;
  unsigned char *buffer = file->buf_size == BUFSIZ ? malloc(UNGET + BUFFER_SIZE) : NULL;
  if (buffer) {
    file->buf = buffer + UNGET;
    file->buf_size = BUFFER_SIZE;
    __towrite(file);
  }
  return written;
}

static unsigned flags_for(const char *mode) {
  unsigned flags = *mode == 'a' ? F_APP : 0;
  if (strchr(mode, '+'))
    return flags;
  return flags | (*mode == 'r' ? F_NOWR : F_NORD);
}

FILE *__fdopen(int fd, const char *mode) {
  if (*mode != 'r' && *mode != 'w' && *mode != 'a') {
    errno = EINVAL;
    return NULL;
  }
  FILE *file = malloc(sizeof *file + UNGET + BUFFER_SIZE);
  if (!file)
    return NULL;
  unsigned flags = flags_for(mode);
  int error = errno;
  if (flags & F_APP)
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_APPEND);
  bool terminal = !(flags & F_NOWR) && isatty(fd);
  errno = error;
  *file = (FILE){
      .flags = flags,
      .fd = fd,
      .buf = (unsigned char *)(file + 1) + UNGET,
      .buf_size = BUFFER_SIZE,
      .lbf = terminal ? '\n' : EOF,
      .read = __stdio_read,
      .write = terminal ? __stdout_write : write_first,
      .seek = __stdio_seek,
      .close = __stdio_close,
      .lock = libc.threaded ? 0 : -1,
  };
  return __ofl_add(file);
}

FILE *fdopen(int fd, const char *mode) { return __fdopen(fd, mode); }
