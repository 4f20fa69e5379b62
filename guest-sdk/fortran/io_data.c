/* A data statement is run as a write of counts and constants, followed by a read of its objects. */
#include "io.h"

struct constant {
  int64_t repeats; /* negative for a pattern of bits */
  enum type type;
  int size;
  char bytes[];
};

static int stored_size(int size) { return (sizeof(struct constant) + size + 7) / 8 * 8; }

void wrun_f_add_constant(struct statement *s, struct item item) {
  s->list.after_value = !s->list.after_value;
  if (s->list.after_value) {
    s->list.repeats = wrun_f_integer(item);
  } else if (s->list.repeats) {
    struct constant *c = (struct constant *)wrun_f_extend(&s->list.value, stored_size(item.size));
    c->repeats = s->list.repeats, c->type = item.type, c->size = item.size;
    memcpy(c->bytes, item.data, item.size);
  }
}

static double part(struct item item, int index) {
  if (item.type == COMPLEX) return wrun_f_real((struct item){REAL, item.size / 2, (char *)item.data + index * item.size / 2});
  return index ? 0 : item.type == REAL ? wrun_f_real(item) : (double)wrun_f_integer(item);
}

static void set_real(void *to, int size, double value) {
  if (size == sizeof(float))
    *(float *)to = value;
  else
    *(double *)to = value;
}

void wrun_f_take_constant(struct statement *s, struct item item) {
  if (s->transferred == s->list.value.length) return (void)wrun_f_fail(s, BAD_VALUE, "The data statement has more objects than values");
  struct constant *c = (struct constant *)(s->list.value.data + s->transferred);
  struct item value = {c->type, c->size, c->bytes};
  if (c->type == CHARACTER) {
    wrun_f_set_string(item, c->bytes, c->size);
  } else if (c->repeats < 0 || c->type == LOGICAL || item.type == LOGICAL || item.type == CHARACTER) {
    memset(item.data, 0, item.size);
    memcpy(item.data, c->bytes, c->size < item.size ? c->size : item.size);
  } else if (item.type == INTEGER) {
    wrun_f_set_integer(item, c->type == INTEGER ? wrun_f_integer(value) : (int64_t)part(value, 0));
  } else {
    int parts = item.type == COMPLEX ? 2 : 1, size = item.size / parts;
    for (int i = 0; i < parts; i++) set_real((char *)item.data + i * size, size, part(value, i));
  }
  c->repeats += c->repeats < 0 ? 1 : -1;
  if (c->repeats == 0) s->transferred += stored_size(c->size);
}
