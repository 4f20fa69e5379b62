/* A string of bytes that grows. */
#pragma once
#include <stddef.h>
#include <string.h>

#include "../../c/text/bytes.h"

struct buffer {
  char *data;
  size_t length, room;
};

/* Most fields are a few bytes long, and for those wasm's bulk instructions are slow. */
static inline void fill_bytes(char *to, char c, size_t count) {
  uint64_t word = (unsigned char)c * UINT64_C(0x0101010101010101);
  uint64_t pattern[4] = {word, word, word, word};
  if (count <= sizeof pattern)
    copy_bytes(to, (const char *)pattern, count);
  else
    memset(to, c, count);
}

/* As copy_bytes, where the two may overlap. */
static inline void move_bytes(char *to, const char *from, size_t count) {
  if (to + count <= from || from + count <= to)
    copy_bytes(to, from, count);
  else
    memmove(to, from, count);
}

/* Makes room for `count` more bytes, or ends the rank. */
void wrun_io_grow(struct buffer *b, size_t count);

/* Returns `count` new bytes at the end. */
static inline char *extend(struct buffer *b, size_t count) {
  if (b->length + count >= b->room)
    wrun_io_grow(b, count);
  b->length += count;
  return b->data + b->length - count;
}

static inline void append(struct buffer *b, const void *data, size_t count) { copy_bytes(extend(b, count), data, count); }

static inline void append_char(struct buffer *b, char c) { *extend(b, 1) = c; }

static inline void append_copies(struct buffer *b, char c, size_t count) { fill_bytes(extend(b, count), c, count); }

/* Returns zeroed memory, or ends the rank. */
void *wrun_io_allocate(size_t size);
