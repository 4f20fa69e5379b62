/* Reading a stream's buffer in place. */
#ifndef WRUN_TEXT_INPUT_H
#define WRUN_TEXT_INPUT_H

#include "stdio_impl.h"

/* Reads more of a file whose buffer is empty, and returns its next character without taking it, or EOF. */
static inline int refill(FILE *file) {
  int c = __uflow(file);
  if (c == EOF)
    return EOF;
  file->rpos--;
  /* It is there already unless the file has no buffer. The string that sscanf reads must not be written to. */
  if (*file->rpos != c)
    *file->rpos = (unsigned char)c;
  return c;
}

#endif
