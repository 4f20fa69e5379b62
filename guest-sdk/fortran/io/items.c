/* The items of an input or output list. Each entry point returns false once the statement has failed. */
#include "io.h"

static const char *category_name(enum category category) {
  static const char *const names[] = {"INTEGER", "UNSIGNED", "REAL", "COMPLEX", "CHARACTER", "LOGICAL"};
  return names[category];
}

/* Returns the type that a descriptor needs, if that is not the item's, or null. */
static const char *mismatch(const struct edit *e, enum category category) {
  switch (e->code) {
  case EDIT_I:
    return category == CATEGORY_INTEGER ? NULL : "INTEGER";
  case EDIT_F:
  case EDIT_E:
  case EDIT_EN:
  case EDIT_ES:
  case EDIT_D:
    return category == CATEGORY_REAL ? NULL : "REAL";
  case EDIT_L:
    return category == CATEGORY_LOGICAL || category == CATEGORY_INTEGER ? NULL : "LOGICAL";
  case EDIT_DT:
    return "CLASS or DERIVED";
  default:
    return NULL;
  }
}

static __attribute__((noinline)) void report_mismatch(struct statement *s, const struct edit *e, enum category category) {
  char message[100];
  snprintf(message, sizeof message, "Expected %s for item %d in formatted transfer, got %s", mismatch(e, category),
           s->item_count, category_name(category));
  wrun_io_fail_in_format(s, e->column, message);
}

static void edit(struct statement *s, const struct item *item) {
  const struct edit *e = wrun_io_next_edit(s);
  if (!e)
    return;
  if (mismatch(e, item->category))
    report_mismatch(s, e, item->category);
  else if (s->verb == READ)
    wrun_io_read_edited(s, e, item);
  else
    wrun_io_write_edited(s, e, item);
}

static void transfer_formatted(struct statement *s, const struct item *item) {
  s->item_count++;
  if (s->style != EDITED && s->verb == READ) {
    wrun_io_read_listed(s, item);
  } else if (s->style != EDITED) {
    wrun_io_write_listed(s, item);
  } else if (item->category != CATEGORY_COMPLEX) {
    edit(s, item);
  } else {
    for (int i = 0; i < 2; i++) {
      struct item part = complex_part(item, i);
      edit(s, &part);
    }
  }
}

/* Describes the first element of an object of an intrinsic type. Fails if that type cannot be edited. */
struct item wrun_io_first_item(struct statement *s, const struct descriptor *object) {
  struct item item = {category_of(object), kind_of(object), object->element_size, object->base};
  bool is_real = item.category == CATEGORY_REAL || item.category == CATEGORY_COMPLEX;
  bool usual = is_real ? item.kind == 4 || item.kind == 8 || item.kind == 16 : item.category != CATEGORY_UNSIGNED;
  if (!usual && s->style != UNFORMATTED)
    wrun_io_fail(s, BAD_FORMAT, "Formatted input and output of %s(%d) is not supported", category_name(item.category),
                 item.kind);
  return item;
}

/* Transfers an array in the longest runs that have no gaps. */
static void transfer_unformatted(struct statement *s, const struct descriptor *object, int64_t count) {
  struct item item = wrun_io_first_item(s, object);
  int64_t run = 1;
  int joined = 0;
  for (; joined < object->rank && object->dim[joined].stride == run * (int64_t)item.size; joined++)
    run *= object->dim[joined].extent;
  struct cursor c;
  cursor_start(&c, object);
  for (; count > 0 && !s->status; count -= run) {
    item.data = c.element;
    if (s->verb == INQUIRE_LENGTH)
      s->transferred += run * item.size;
    else
      wrun_io_unformatted(s, &item, run);
    cursor_advance_from(&c, joined);
  }
}

/* Transfers a scalar or an array of any type. */
bool wrun_io_transfer(struct statement *s, const struct descriptor *object) {
  int64_t count = element_count(object);
  if (!ready_for_item(s) || count <= 0)
    return s->status == 0;
  if (!object->base && object->element_size > 0 && s->verb != INQUIRE_LENGTH)
    return wrun_io_fail(s, BAD_OPTION, "Item %d of the list is not allocated or associated", s->item_count + 1);
  const struct derived_type *type = category_of(object) == CATEGORY_DERIVED ? derived_type_of(object) : NULL;
  if (!type && s->style == UNFORMATTED) {
    transfer_unformatted(s, object, count);
    return s->status == 0;
  }
  struct item item = type ? (struct item){0} : wrun_io_first_item(s, object);
  struct cursor c;
  cursor_start(&c, object);
  for (; count > 0 && !s->status && !s->list.stopped; count--) {
    item.data = c.element;
    if (type)
      wrun_io_transfer_derived(s, type, c.element);
    else
      transfer_formatted(s, &item);
    cursor_advance(&c);
  }
  return s->status == 0;
}

bool IO(OutputDescriptor)(struct statement *s, const struct descriptor *object) { return wrun_io_transfer(s, object); }

bool IO(InputDescriptor)(struct statement *s, const struct descriptor *object) { return wrun_io_transfer(s, object); }

/* Only formatted statements pass scalars without a descriptor. */
static bool scalar(struct statement *s, enum category category, int kind, size_t size, const void *data) {
  struct item item = {category, kind, size, (char *)data};
  if (ready_for_item(s))
    transfer_formatted(s, &item);
  return s->status == 0;
}

#define OUTPUT(name, category, type)                                                                                   \
  bool IO(Output##name)(struct statement * s, type value) { return scalar(s, category, sizeof value, sizeof value, &value); }

OUTPUT(Integer8, CATEGORY_INTEGER, int8_t)
OUTPUT(Integer16, CATEGORY_INTEGER, int16_t)
OUTPUT(Integer32, CATEGORY_INTEGER, int32_t)
OUTPUT(Integer64, CATEGORY_INTEGER, int64_t)
OUTPUT(Integer128, CATEGORY_INTEGER, __int128)
OUTPUT(Real32, CATEGORY_REAL, float)
OUTPUT(Real64, CATEGORY_REAL, double)

bool IO(OutputComplex32)(struct statement *s, float real, float imaginary) {
  float parts[2] = {real, imaginary};
  return scalar(s, CATEGORY_COMPLEX, 4, sizeof parts, parts);
}

bool IO(OutputComplex64)(struct statement *s, double real, double imaginary) {
  double parts[2] = {real, imaginary};
  return scalar(s, CATEGORY_COMPLEX, 8, sizeof parts, parts);
}

bool IO(OutputLogical)(struct statement *s, bool truth) {
  int32_t value = truth;
  return scalar(s, CATEGORY_LOGICAL, 4, 4, &value);
}

bool IO(OutputAscii)(struct statement *s, const char *text, size_t length) {
  return scalar(s, CATEGORY_CHARACTER, 1, length, text);
}

bool IO(InputInteger)(struct statement *s, void *variable, int kind) {
  return scalar(s, CATEGORY_INTEGER, kind, kind, variable);
}

bool IO(InputReal32)(struct statement *s, float *variable) { return scalar(s, CATEGORY_REAL, 4, 4, variable); }

bool IO(InputReal64)(struct statement *s, double *variable) { return scalar(s, CATEGORY_REAL, 8, 8, variable); }

bool IO(InputComplex32)(struct statement *s, float *parts) { return scalar(s, CATEGORY_COMPLEX, 4, 8, parts); }

bool IO(InputComplex64)(struct statement *s, double *parts) { return scalar(s, CATEGORY_COMPLEX, 8, 16, parts); }

/* Whatever the variable's kind, this defines its first byte, and compiled code extends that. */
bool IO(InputLogical)(struct statement *s, bool *variable) { return scalar(s, CATEGORY_LOGICAL, 1, 1, variable); }

bool IO(InputAscii)(struct statement *s, char *variable, size_t length) {
  return scalar(s, CATEGORY_CHARACTER, 1, length, variable);
}
