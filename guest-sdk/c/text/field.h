/* The characters of a field as they are read: what scanf and the C++ streams share. */
#ifndef WRUN_TEXT_FIELD_H
#define WRUN_TEXT_FIELD_H

#include <stdlib.h>
#include <string.h>

#include "bytes.h"

/* The bytes of a field. They start in an array of the caller's, and move to the heap if they outgrow that. */
struct field {
  char *bytes;
  size_t length, capacity;
  bool on_heap;
  bool failed; /* there was no memory for some of them */
};

static inline void grow(struct field *field) {
  size_t capacity = 2 * field->capacity + 32;
  char *bytes = (char *)realloc(field->on_heap ? field->bytes : NULL, capacity);
  if (!bytes) {
    field->failed = true;
    return;
  }
  if (!field->on_heap && field->length > 0)
    memcpy(bytes, field->bytes, field->length);
  field->bytes = bytes;
  field->capacity = capacity;
  field->on_heap = true;
}

TEXT_INLINE void append(struct field *field, int c) {
  if (field->length == field->capacity) {
    grow(field);
    if (field->failed)
      return;
  }
  field->bytes[field->length] = (char)c;
  field->length++;
}

TEXT_INLINE void append_run(struct field *field, const char *run, size_t count) {
  while (count > field->capacity - field->length) {
    grow(field);
    if (field->failed)
      return;
  }
  copy_bytes(field->bytes + field->length, run, count);
  field->length += count;
}

#endif
