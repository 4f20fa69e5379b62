/* vfprintf and vsnprintf, which the rest of musl's printf family call. Where C leaves a choice, they do as glibc does. */
#include "stdio_impl.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

#include "directive.h"
#include "format.h"

enum { MOST_POSITIONS = 4096 }; /* glibc's NL_ARGMAX */

/* A value comes from the argument at a position, counted from 1, or from one of these. */
enum { NEXT_ARGUMENT = 0, NO_ARGUMENT = -1 };

/* One directive, from its % to its letter. */
struct directive {
  struct conversion how;
  enum length length;
  int value_from, width_from, precision_from;
};

enum type { TYPE_INT, TYPE_LONG, TYPE_DOUBLE, TYPE_LONG_DOUBLE, TYPE_NONE };

union value {
  uint64_t integer;
  void *pointer;
  double real;
  long double long_real;
};

struct arguments {
  va_list list;
  /* A format that names positions has all its arguments read first. */
  union value *by_position;
  int taken; /* of those, by directives that name no position */
};

TEXT_INLINE unsigned flag_for(char c) {
  switch (c) {
  case '-':
    return FLAG_LEFT;
  case '0':
    return FLAG_ZERO;
  case '+':
    return FLAG_PLUS;
  case ' ':
    return FLAG_SPACE;
  case '#':
    return FLAG_ALTERNATE;
  case '\'':
    return FLAG_GROUPED;
  case 'I':
    return FLAG_LOCAL;
  default:
    return 0;
  }
}

/* Reads a width or a precision, and reports whether it fits in an int. */
TEXT_INLINE bool parse_amount(const char **format, int *amount, int *from) {
  if (**format == '*') {
    ++*format;
    *from = parse_position(format);
    return true;
  }
  *amount = parse_count(format);
  return *amount >= 0;
}

/* Reads the directive that follows a %, and returns what follows that. If it is faulty, it sets errno and returns NULL. */
static const char *parse_directive(const char *format, struct directive *d) {
  *d = (struct directive){
      .how = {.precision = -1, .fill = ' '},
      .width_from = NO_ARGUMENT,
      .precision_from = NO_ARGUMENT,
  };
  /* Only what sorts before the lower-case letters can start a position, a flag, a width or a precision. */
  if (*format < 'a') {
    d->value_from = parse_position(&format);
    for (; flag_for(*format); format++)
      d->how.flags |= flag_for(*format);
    bool fits = parse_amount(&format, &d->how.width, &d->width_from);
    if (fits && *format == '.') {
      format++;
      fits = parse_amount(&format, &d->how.precision, &d->precision_from);
    }
    if (!fits) {
      errno = EOVERFLOW;
      return NULL;
    }
  }
  d->length = parse_length(&format);
  d->how.letter = *format;
  if (*format == '\0') {
    errno = EINVAL;
    return NULL;
  }
  return format + 1;
}

TEXT_INLINE enum type type_of(const struct directive *d) {
  switch (d->how.letter) {
  case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
    return d->length >= LENGTH_LONG ? TYPE_LONG : TYPE_INT;
  case 'c': case 'C':
    return TYPE_INT;
  case 's': case 'S': case 'p': case 'n':
    return TYPE_LONG;
  case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
    return d->length == LENGTH_LONGEST ? TYPE_LONG_DOUBLE : TYPE_DOUBLE;
  default:
    return TYPE_NONE;
  }
}

TEXT_INLINE void read_argument(struct arguments *arguments, enum type type, union value *value) {
  if (type == TYPE_INT)
    value->integer = va_arg(arguments->list, unsigned);
  else if (type == TYPE_LONG)
    value->integer = va_arg(arguments->list, uint64_t);
  else if (type == TYPE_DOUBLE)
    value->real = va_arg(arguments->list, double);
  else
    value->long_real = va_arg(arguments->list, long double);
}

/* Turns NEXT_ARGUMENT into a position. */
static int position_of(int from, int *taken) {
  if (from != NEXT_ARGUMENT)
    return from;
  ++*taken;
  return *taken;
}

TEXT_INLINE void take_argument(struct arguments *arguments, int from, enum type type, union value *value) {
  if (arguments->by_position)
    *value = arguments->by_position[position_of(from, &arguments->taken) - 1];
  else
    read_argument(arguments, type, value);
}

/* Takes the width and the precision that a directive's stars stand for. */
TEXT_INLINE void take_stars(struct arguments *arguments, struct directive *d) {
  union value value;
  if (d->width_from != NO_ARGUMENT) {
    take_argument(arguments, d->width_from, TYPE_INT, &value);
    d->how.width = (int)value.integer;
    if (d->how.width < 0) {
      d->how.flags |= FLAG_LEFT;
      d->how.width = d->how.width == INT_MIN ? INT_MAX : -d->how.width;
    }
  }
  if (d->precision_from != NO_ARGUMENT) {
    take_argument(arguments, d->precision_from, TYPE_INT, &value);
    d->how.precision = (int)value.integer;
  }
}

TEXT_INLINE void apply_zero_flag(struct conversion *how) {
  if ((how->flags & (FLAG_ZERO | FLAG_LEFT)) == FLAG_ZERO) {
    how->flags |= FLAG_INTERNAL;
    how->fill = '0';
  }
}

TEXT_INLINE void put_integer(struct output *out, struct directive *d, uint64_t value) {
  static const unsigned char unused_bits[] = {[LENGTH_CHAR] = 56, [LENGTH_SHORT] = 48, [LENGTH_PLAIN] = 32, 0, 0};
  int unused = unused_bits[d->length];
  uint64_t magnitude = value << unused >> unused;
  char sign = 0;
  if (d->how.letter == 'd' || d->how.letter == 'i') {
    int64_t number = (int64_t)(value << unused) >> unused;
    sign = sign_of(&d->how, number < 0);
    magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
  }
  if (d->how.precision < 0)
    apply_zero_flag(&d->how);
  __wrun_format_integer(out, &d->how, sign, magnitude);
}

static void put_pointer(struct output *out, struct conversion *how, uint64_t address) {
  if (address == 0) {
    __wrun_format_text(out, how, "(nil)", 5);
    return;
  }
  how->letter = 'x';
  how->flags |= FLAG_ALTERNATE;
  if (how->precision < 0)
    apply_zero_flag(how);
  __wrun_format_integer(out, how, sign_of(how, false), address);
}

static void put_string(struct output *out, const struct conversion *how, const char *text) {
  if (!text)
    text = how->precision < 0 || how->precision >= 6 ? "(null)" : "";
  size_t length = how->precision < 0 ? strlen(text) : strnlen(text, (size_t)how->precision);
  __wrun_format_text(out, how, text, length);
}

/* The precision counts bytes, and no character is cut. Reports whether the locale can encode the text. */
static bool put_wide_string(struct output *out, const struct conversion *how, const wchar_t *text) {
  char bytes[MB_LEN_MAX];
  size_t most = how->precision < 0 ? SIZE_MAX : (size_t)how->precision;
  size_t length = 0;
  size_t count = 0;
  for (; length < most && text[count]; count++) {
    size_t size = wcrtomb(bytes, text[count], NULL);
    if (size == (size_t)-1)
      return false;
    if (size > most - length)
      break;
    length += size;
  }
  ptrdiff_t padding = start_field(out, how, 0, 0, length);
  for (size_t i = 0; i < count; i++)
    __wrun_put_long(out, bytes, wcrtomb(bytes, text[i], NULL));
  put_repeated(out, how->fill, padding);
  return true;
}

static bool put_character(struct output *out, const struct conversion *how, bool wide, uint64_t value) {
  char bytes[MB_LEN_MAX] = {(char)value};
  size_t length = wide ? wcrtomb(bytes, (wchar_t)value, NULL) : 1;
  if (length == (size_t)-1)
    return false;
  __wrun_format_text(out, how, bytes, length);
  return true;
}

/* glibc prints a directive that it does not know, with its flags in a fixed order and with no length modifier. */
static void put_unknown(struct output *out, const struct conversion *how) {
  const struct conversion plain = {.precision = -1, .letter = 'u'};
  unsigned flags = how->flags;
  if (flags & FLAG_PLUS)
    flags &= ~FLAG_SPACE;
  if (flags & FLAG_LEFT)
    flags &= ~FLAG_ZERO;
  put_char(out, '%');
  for (const char *flag = "#'+ -0I"; *flag; flag++)
    if (flags & flag_for(*flag))
      put_char(out, *flag);
  if (how->width > 0)
    __wrun_format_integer(out, &plain, 0, (uint64_t)how->width);
  if (how->precision >= 0)
    __wrun_format_integer(out, &plain, '.', (uint64_t)how->precision);
  put_char(out, how->letter);
}

/* Carries out a directive that is not for a number. If it fails, it sets errno and reports false. */
static bool put_other(struct output *out, struct directive *d, const union value *value) {
  bool wide = d->length >= LENGTH_LONG || d->how.letter < 'a';
  switch (d->how.letter) {
  case 's':
  case 'S':
    if (wide && value->pointer)
      return put_wide_string(out, &d->how, value->pointer);
    put_string(out, &d->how, value->pointer);
    break;
  case 'c':
  case 'C':
    return put_character(out, &d->how, wide, value->integer);
  case 'p':
    put_pointer(out, &d->how, value->integer);
    break;
  case 'n':
    store_integer(value->pointer, d->length, out->delivered + out->used);
    break;
  case 'm':
    put_string(out, &d->how, strerror(errno));
    break;
  case '%':
    put_char(out, '%');
    break;
  default:
    put_unknown(out, &d->how);
  }
  return true;
}

TEXT_INLINE bool put_directive(struct output *out, struct directive *d, struct arguments *arguments) {
  union value value;
  enum type type = type_of(d);
  take_stars(arguments, d);
  if (type != TYPE_NONE)
    take_argument(arguments, d->value_from, type, &value);
  switch (d->how.letter) {
  case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
    put_integer(out, d, value.integer);
    return true;
  case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
    apply_zero_flag(&d->how);
    if (type == TYPE_DOUBLE)
      __wrun_format_double(out, &d->how, value.real);
    else
      __wrun_format_long_double(out, &d->how, value.long_real);
    return true;
  default:
    return put_other(out, d, &value);
  }
}

static bool put_by_position(struct output *out, const char *format, struct arguments *arguments);

/* Carries out a format. If it fails, it sets errno and reports false. */
static bool put_format(struct output *out, const char *format, struct arguments *arguments) {
  while (*format) {
    if (*format != '%') {
      put_char(out, *format);
      format++;
      continue;
    }
    struct directive d;
    const char *rest = parse_directive(format + 1, &d);
    if (!rest)
      return false;
    if ((d.value_from > 0 || d.width_from > 0 || d.precision_from > 0) && !arguments->by_position)
      return put_by_position(out, format, arguments);
    if (!put_directive(out, &d, arguments))
      return false;
    format = rest;
  }
  return true;
}

/* Returns the greatest position that a format uses. Unless `types` is NULL, it notes the type of each argument there. */
static int survey(const char *format, unsigned char *types) {
  int greatest = 0;
  int taken = 0;
  for (format = strchr(format, '%'); format; format = strchr(format, '%')) {
    struct directive d;
    format = parse_directive(format + 1, &d);
    if (!format)
      break;
    const int sources[] = {d.width_from, d.precision_from, d.value_from};
    const enum type source_types[] = {TYPE_INT, TYPE_INT, type_of(&d)};
    for (int i = 0; i < 3; i++) {
      if (sources[i] == NO_ARGUMENT || source_types[i] == TYPE_NONE)
        continue;
      int position = position_of(sources[i], &taken);
      if (position > greatest)
        greatest = position;
      if (types)
        types[position - 1] = (unsigned char)source_types[i];
    }
  }
  return greatest;
}

/* Carries out the rest of a format, from its first directive that names a position. */
__attribute__((noinline)) static bool put_by_position(struct output *out, const char *format,
                                                      struct arguments *arguments) {
  int count = survey(format, NULL);
  if (count > MOST_POSITIONS) {
    errno = EINVAL;
    return false;
  }
  unsigned char types[count + 1];
  union value values[count + 1];
  memset(types, TYPE_INT, sizeof types);
  survey(format, types);
  for (int i = 0; i < count; i++)
    read_argument(arguments, types[i], &values[i]);
  arguments->by_position = values;
  return put_format(out, format, arguments);
}

/* Delivers a format's text, and returns what printf returns. */
TEXT_INLINE int print(struct output *out, const char *format, va_list list) {
  struct arguments arguments = {.by_position = NULL};
  va_copy(arguments.list, list);
  bool complete = put_format(out, format, &arguments);
  va_end(arguments.list);
  __wrun_deliver(out);
  if (!complete || out->failed)
    return -1;
  if (out->delivered > INT_MAX) {
    errno = EOVERFLOW;
    return -1;
  }
  return (int)out->delivered;
}

static void deliver_to_file(struct output *out, const char *text, size_t length) {
  out->failed = __fwritex((const unsigned char *)text, length, out->destination) != length;
}

REPLACEABLE int vfprintf(FILE *restrict file, const char *restrict format, va_list list) {
  struct output out;
  start_output(&out, deliver_to_file, file);
  FLOCK(file);
  int result = print(&out, format, list);
  FUNLOCK(file);
  return result;
}

/* What is left of snprintf's array, apart from the terminator's byte. */
struct array {
  char *next;
  size_t room;
};

static void deliver_to_array(struct output *out, const char *text, size_t length) {
  struct array *array = out->destination;
  if (length > array->room)
    length = array->room;
  copy_bytes(array->next, text, length);
  array->next += length;
  array->room -= length;
}

REPLACEABLE int vsnprintf(char *restrict to, size_t size, const char *restrict format, va_list list) {
  struct array array = {to, size > 0 ? size - 1 : 0};
  struct output out;
  start_output(&out, deliver_to_array, &array);
  int result = print(&out, format, list);
  if (size > 0)
    *array.next = '\0';
  return result;
}
