/* How the items of a list arrive from LFortran's code. */
#include <stdarg.h>

#include "io.h"

int64_t wrun_f_integer(struct item item) {
  int64_t value;
  wrun_f_resize(&value, sizeof value, item.data, item.size);
  return value;
}

double wrun_f_real(struct item item) { return item.size == sizeof(float) ? *(float *)item.data : *(double *)item.data; }

void wrun_f_set_integer(struct item item, int64_t value) { memcpy(item.data, &value, item.size); }

void wrun_f_set_string(struct item item, const char *text, int length) {
  if (length > item.size) length = item.size;
  memmove(item.data, text, length);
  memset((char *)item.data + length, ' ', item.size - length);
}

/* Variables to be set come through the elemental wrun_io_get. */
#define GET(name, type, size) \
  void wrun_io_get_##name##_(void *variable) { wrun_f_transfer((struct item){type, size, variable}); }
GET(i1, INTEGER, 1)
GET(i2, INTEGER, 2)
GET(i4, INTEGER, 4)
GET(i8, INTEGER, 8)
GET(r4, REAL, 4)
GET(r8, REAL, 8)
GET(c4, COMPLEX, 8)
GET(c8, COMPLEX, 16)
GET(l4, LOGICAL, 1)

void wrun_io_get_string_(struct string *s) { wrun_f_transfer((struct item){CHARACTER, s->length, s->data}); }

/* Values come with their type spelled out: I4, R8, L, {R4,R4} for a complex, S-DESC-20 for a string,
 * [I4] for an array, and (I4,2[R8]) for a derived type. */
struct layout {
  const char *end; /* of the spelling */
  int size, alignment;
};

static int aligned(int offset, int alignment) { return (offset + alignment - 1) / alignment * alignment; }

static struct layout visit(const char *type, char *data, int64_t count);

static struct layout visit_components(const char *type, char *data) {
  struct layout whole = {type, 0, 1};
  while (*whole.end != ')' && whole.end[1] != ')') {
    const char *component = whole.end + 1;
    struct layout part = visit(component, NULL, 0);
    int offset = aligned(whole.size, part.alignment);
    if (data) visit(component, data + offset, 1);
    whole = (struct layout){part.end, offset + part.size, part.alignment > whole.alignment ? part.alignment : whole.alignment};
  }
  return (struct layout){strchr(whole.end, ')') + 1, aligned(whole.size, whole.alignment), whole.alignment};
}

/* The strings of an array lie end to end behind one descriptor. */
static struct layout visit_strings(const char *type, char *data, int64_t count) {
  bool in_c = type[2] == 'C';
  char *end = (char *)type + strlen(in_c ? "S-CCHAR" : "S-DESC");
  struct string s = {data, 1};
  if (count > 0 && !in_c) s = *(struct string *)data;
  if (*end == '-') s.length = strtol(end + 1, &end, 10);
  for (int64_t i = 0; i < count; i++) wrun_f_transfer((struct item){CHARACTER, s.length, s.data + i * s.length});
  return (struct layout){end, in_c ? 1 : sizeof s, 1};
}

/* Transfers count values of a type, and returns the layout of one. */
static struct layout visit(const char *type, char *data, int64_t count) {
  struct layout one = {type + 2, type[1] - '0', type[1] - '0'};
  enum type kind = INTEGER;
  switch (*type) {
  case 'I': case 'U': break;
  case 'R': kind = REAL; break;
  case 'L': kind = LOGICAL, one = (struct layout){type + 1, 1, 1}; break;
  case '{': kind = COMPLEX, one = (struct layout){type + strlen("{R4,R4}"), 2 * (type[2] - '0'), 1}; break;
  case 'C': one = (struct layout){type + strlen("CPtr"), sizeof(void *), sizeof(void *)}; break;
  case 'S': return visit_strings(type, data, count);
  case '(':
    one = visit_components(type, NULL);
    for (int64_t i = 0; i < count; i++) visit_components(type, data + i * one.size);
    return one;
  default: {
    char *bracket = (char *)type;
    int elements = *type == '[' ? 1 : strtol(type, &bracket, 10);
    one = visit(bracket + 1, data, count * elements);
    return (struct layout){one.end + 1, bracket[1] == 'S' ? one.size : one.size * elements, one.alignment};
  }
  }
  for (int64_t i = 0; i < count; i++) wrun_f_transfer((struct item){kind, one.size, data + i * one.size});
  return one;
}

/* Takes the place of LFortran's formatter, for a write of a zero and one value. After the counts
 * come the value's size if it is an array, its length if that is not constant, and both addresses. */
char *wrun_f_value(const char *format, int64_t format_length, const char *type, int64_t *length, int arrays, int strings, ...) {
  struct statement *s = wrun_f_statement;
  if (!s) wrun_f_stop("LFortran's own code met an error, and tried to print it");
  *length = 0;
  if (format) {
    /* What could have been a namelist was a format. */
    struct text *kept = &wrun_f_specifier(s, "nml")->text;
    wrun_f_append(kept, format, format_length);
    wrun_f_begin_format(s, kept->data);
    return NULL;
  }
  va_list rest;
  va_start(rest, strings);
  int64_t count = arrays ? va_arg(rest, int64_t) : 1;
  if (strings) va_arg(rest, int64_t);
  va_arg(rest, int *);
  visit(type + strlen("I4,"), va_arg(rest, char *), count);
  va_end(rest);
  return NULL;
}

/* Takes the place of the write that follows. */
void wrun_f_written(int unit, int *status, const char *format, int64_t length, ...) { (void)unit, (void)status, (void)format, (void)length; }
