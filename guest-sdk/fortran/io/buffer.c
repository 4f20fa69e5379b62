/* Memory for statements, units and records. */
#include "io.h"

static void *checked(void *block, size_t size) {
  if (!block)
    wrun_f_fail(NULL, 0, "Cannot allocate %zu bytes for input or output", size);
  return block;
}

void *wrun_io_allocate(size_t size) { return checked(calloc(1, size), size); }

void wrun_io_grow(struct buffer *b, size_t count) {
  size_t needed = b->length + count;
  b->room = needed + needed / 2 + 128;
  b->data = checked(realloc(b->data, b->room), b->room);
}
