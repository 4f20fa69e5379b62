/* vfscanf, which the rest of musl's scanf family call. Where the two libraries differ, it does as glibc does. */
#include "input.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>

#include "directive.h"
#include "field.h"
#include "integer.h"

/* wazero keeps the values of a small function's loops in registers, and those of a large one's on the stack. */
#define SEPARATE __attribute__((noinline)) static

enum outcome { MATCHED, MISMATCHED, INPUT_FAILED };

/* One directive, from its % to its letter. */
struct directive {
  void *to;     /* NULL if the value is dropped */
  size_t width; /* 0 if there is none */
  bool allocates;
  enum length length;
  char letter;
};

struct input {
  FILE *file;
  size_t taken; /* characters, by this call */
  size_t limit; /* what `taken` will be at the end of the field */
};

/* Returns the field's next character, or EOF. */
TEXT_INLINE int peek(struct input *in) {
  if (in->taken == in->limit)
    return EOF;
  return in->file->rpos != in->file->rend ? *in->file->rpos : refill(in->file);
}

/* Takes the character that peek has returned. It does not wait for the next, which a user may not have typed. */
TEXT_INLINE void take(struct input *in) {
  in->file->rpos++;
  in->taken++;
}

/* Returns how many of the field's characters are in the buffer. A loop over those needs no bookkeeping. */
TEXT_INLINE size_t at_hand(const struct input *in) {
  size_t buffered = (size_t)(in->file->rend - in->file->rpos);
  size_t allowed = in->limit - in->taken;
  return buffered < allowed ? buffered : allowed;
}

/* Takes some of the characters at hand, and peeks at the next. */
TEXT_INLINE int advance_by(struct input *in, size_t count) {
  in->file->rpos += count;
  in->taken += count;
  return peek(in);
}

TEXT_INLINE int advance(struct input *in) { return advance_by(in, 1); }

TEXT_INLINE void skip_spaces(struct input *in) {
  int c = peek(in);
  while (is_space(c))
    c = advance(in);
}

/* Takes the characters of a lower-case word, in either case. Like glibc, it also takes the first that differs. */
static bool take_word(struct input *in, const char *word) {
  for (; *word; word++) {
    int c = peek(in);
    if (c == EOF)
      return false;
    take(in);
    if (lower_case(c) != *word)
      return false;
  }
  return true;
}

SEPARATE enum outcome scan_integer(struct input *in, const struct directive *d, unsigned base) {
  int c = peek(in);
  struct integer number = {.negative = c == '-'};
  if (c == '-' || c == '+')
    c = advance(in);
  size_t start = in->taken;
  if (c == '0' && (base == 0 || base == 16)) {
    c = advance(in);
    if (lower_case(c) == 'x') {
      base = 16;
      c = advance(in);
    } else if (base == 0) {
      base = 8;
    }
  } else if (base == 0) {
    base = 10;
  }
  while (digit_value(c) < base) {
    const unsigned char *run = in->file->rpos;
    size_t count = 0;
    for (size_t most = at_hand(in); count < most && digit_value(run[count]) < base; count++)
      append_digit(&number, base, digit_value(run[count]));
    c = advance_by(in, count);
  }
  if (in->taken == start && !(d->letter == 'p' && c == '(' && take_word(in, "(nil)")))
    return MISMATCHED;
  uint64_t value;
  if (!fit_integer(&number, d->letter == 'd' || d->letter == 'i', 64, &value))
    errno = ERANGE;
  if (d->to)
    store_integer(d->to, d->letter == 'p' ? LENGTH_LONG : d->length, value);
  return MATCHED;
}

/* Keeps the character that peek has returned, and peeks at the next. */
TEXT_INLINE int keep(struct input *in, struct field *field, int c) {
  append(field, c);
  return advance(in);
}

TEXT_INLINE int keep_digits(struct input *in, struct field *field, int c, unsigned base) {
  while (digit_value(c) < base) {
    const unsigned char *run = in->file->rpos;
    size_t most = at_hand(in);
    size_t count = 1;
    while (count < most && digit_value(run[count]) < base)
      count++;
    append_run(field, (const char *)run, count);
    c = advance_by(in, count);
  }
  return c;
}

/* Gathers inf, infinity or nan. */
static bool gather_name(struct input *in, struct field *field, const char *name) {
  if (!take_word(in, name))
    return false;
  for (int i = 0; i < 3; i++)
    append(field, name[i]);
  return name[0] == 'n' || lower_case(peek(in)) != 'i' || take_word(in, "inity");
}

/* Gathers what could start a floating-point number. As in glibc, an unfinished exponent is taken and ignored. */
TEXT_INLINE bool gather_float(struct input *in, struct field *field) {
  int c = peek(in);
  if (c == '-' || c == '+')
    c = keep(in, field, c);
  if (lower_case(c) == 'i' || lower_case(c) == 'n')
    return gather_name(in, field, lower_case(c) == 'i' ? "inf" : "nan");
  unsigned base = 10;
  size_t start = in->taken;
  if (c == '0') {
    c = keep(in, field, c);
    if (lower_case(c) == 'x' && in->limit - in->taken > 1) {
      base = 16;
      c = keep(in, field, c);
      start = in->taken;
    }
  }
  c = keep_digits(in, field, c, base);
  bool has_point = c == '.';
  if (has_point)
    c = keep_digits(in, field, keep(in, field, c), base);
  if (in->taken - start == has_point)
    return has_point && base == 16; /* there are no digits, but "0x." starts with a 0 */
  if (lower_case(c) == (base == 16 ? 'p' : 'e')) {
    c = keep(in, field, c);
    if (c == '-' || c == '+')
      c = keep(in, field, c);
    keep_digits(in, field, c, 10);
  }
  return true;
}

SEPARATE enum outcome scan_float(struct input *in, const struct directive *d) {
  char room[64];
  struct field field = {.bytes = room, .capacity = sizeof room};
  enum outcome outcome = gather_float(in, &field) ? MATCHED : MISMATCHED;
  append(&field, '\0');
  if (field.failed)
    outcome = INPUT_FAILED;
  if (outcome == MATCHED && d->to) {
    if (d->length == LENGTH_LONGEST)
      *(long double *)d->to = strtold(field.bytes, NULL);
    else if (d->length == LENGTH_LONG)
      *(double *)d->to = strtod(field.bytes, NULL);
    else
      *(float *)d->to = strtof(field.bytes, NULL);
  }
  if (field.on_heap)
    free(field.bytes);
  return outcome;
}

/* The characters that a string's field may hold, one bit each. */
struct set {
  uint64_t words[4];
};

static const struct set all_characters = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
static const struct set all_but_spaces = {{~(1ull << ' ' | 0x1full << '\t'), UINT64_MAX, UINT64_MAX, UINT64_MAX}};

TEXT_INLINE bool contains(const struct set *set, int c) { return c != EOF && (set->words[c >> 6] >> (c & 63) & 1); }

/* Reads the set that follows a [, and returns what follows its ], or NULL if it has none. */
static const char *parse_set(const char *format, struct set *set) {
  bool inverted = *format == '^';
  const unsigned char *first = (const unsigned char *)format + inverted;
  const unsigned char *at = first;
  *set = (struct set){{0}};
  for (; *at != ']' || at == first; at++) {
    if (*at == '\0')
      return NULL;
    bool range = *at == '-' && at != first && at[1] != ']' && at[-1] <= at[1];
    int last = range ? at[1] : *at;
    for (int c = range ? at[-1] : *at; c <= last; c++)
      set->words[c >> 6] |= 1ull << (c & 63);
  }
  for (int i = 0; inverted && i < 4; i++)
    set->words[i] = ~set->words[i];
  return (const char *)at + 1;
}

static void append_wide(struct field *field, wchar_t c) {
  for (size_t i = 0; i < sizeof c; i++)
    append(field, c >> 8 * i);
}

/* Gathers wide characters, and reports whether the locale can decode them. The width counts those, and not bytes. */
static bool gather_wide(struct input *in, struct field *field, const struct set *set, bool kept) {
  mbstate_t state = {0};
  for (int c = peek(in); contains(set, c); c = advance(in)) {
    char byte = (char)c;
    wchar_t wide;
    size_t size = mbrtowc(&wide, &byte, 1, &state);
    if (size == (size_t)-1)
      return false;
    if (size == (size_t)-2 && in->limit != SIZE_MAX)
      in->limit++;
    if (size != (size_t)-2 && kept)
      append_wide(field, wide);
  }
  return mbsinit(&state);
}

/* Carries out %c, %s or %[. */
SEPARATE enum outcome scan_string(struct input *in, const struct directive *d, const struct set *set) {
  struct field field = {.bytes = d->to, .capacity = d->allocates ? 0 : SIZE_MAX};
  bool wide = d->length >= LENGTH_LONG || d->letter == 'C' || d->letter == 'S';
  if (!contains(set, peek(in)))
    return MISMATCHED;
  if (wide) {
    if (!gather_wide(in, &field, set, d->to))
      field.failed = true;
  } else {
    for (int c = peek(in); contains(set, c);) {
      const unsigned char *run = in->file->rpos;
      size_t most = at_hand(in);
      size_t count = 1;
      while (count < most && contains(set, run[count]))
        count++;
      if (d->to)
        append_run(&field, (const char *)run, count);
      c = advance_by(in, count);
    }
  }
  if (d->to && lower_case(d->letter) != 'c') {
    if (wide)
      append_wide(&field, L'\0');
    else
      append(&field, '\0');
  }
  if (field.on_heap && field.failed)
    free(field.bytes);
  else if (field.on_heap)
    *(char **)d->to = field.bytes;
  return field.failed ? INPUT_FAILED : MATCHED;
}

static void *argument_at(va_list all, int position) {
  va_list list;
  va_copy(list, all);
  void *argument = NULL;
  for (int i = 0; i < position; i++)
    argument = va_arg(list, void *);
  va_end(list);
  return argument;
}

/* Reads the directive that follows a %, and takes its argument from `next`, or by position from `all`. */
TEXT_INLINE const char *parse_directive(const char *format, struct directive *d, va_list all, va_list *next) {
  int position = parse_position(&format);
  bool dropped = false;
  for (; *format == '*' || *format == '\'' || *format == 'I'; format++)
    dropped |= *format == '*';
  int width = parse_count(&format);
  *d = (struct directive){.width = width > 0 ? (size_t)width : 0, .allocates = *format == 'm'};
  format += d->allocates;
  d->length = parse_length(&format);
  d->letter = *format;
  if (d->letter == '\0')
    return format;
  if (!dropped && d->letter != '%') {
    d->to = position > 0 ? argument_at(all, position) : va_arg(*next, void *);
    /* A null pointer must not pass for a dropped value. */
    if (!d->to)
      (void)*(volatile char *)d->to;
  }
  return format + 1;
}

TEXT_INLINE enum outcome match(struct input *in, char expected) {
  int c = peek(in);
  if (c != (unsigned char)expected)
    return c == EOF ? INPUT_FAILED : MISMATCHED;
  take(in);
  return MATCHED;
}

/* Carries out a directive other than %n. `format` points past its letter, and is moved past the set of a %[. */
TEXT_INLINE enum outcome scan_field(struct input *in, const struct directive *d, const char **format) {
  struct set set;
  bool is_character = lower_case(d->letter) == 'c';
  if (d->letter == '\0')
    return MISMATCHED;
  if (d->letter == '[') {
    *format = parse_set(*format, &set);
    if (!*format)
      return MISMATCHED;
  } else if (!is_character) {
    skip_spaces(in);
  }
  if (peek(in) == EOF)
    return INPUT_FAILED;
  if (d->width > 0 || is_character)
    in->limit = in->taken + (d->width > 0 ? d->width : 1);

  unsigned base;
  switch (d->letter) {
  case 'd': case 'u':
    base = 10;
    break;
  case 'i':
    base = 0;
    break;
  case 'o':
    base = 8;
    break;
  case 'x': case 'X': case 'p':
    base = 16;
    break;
  case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
    return scan_float(in, d);
  case 's': case 'S':
    return scan_string(in, d, &all_but_spaces);
  case 'c': case 'C':
    return scan_string(in, d, &all_characters);
  case '[':
    return scan_string(in, d, &set);
  case '%':
    return match(in, '%');
  default:
    return MISMATCHED;
  }
  return scan_integer(in, d, base);
}

int vfscanf(FILE *restrict file, const char *restrict format, va_list all) {
  struct input in = {.file = file};
  enum outcome outcome = MATCHED;
  int assigned = 0;
  va_list next;
  va_copy(next, all);
  FLOCK(file);
  while (outcome == MATCHED && *format) {
    char c = *format;
    format++;
    in.limit = SIZE_MAX;
    if (is_space(c)) {
      skip_spaces(&in);
    } else if (c != '%') {
      outcome = match(&in, c);
    } else {
      struct directive d;
      const char *rest = parse_directive(format, &d, all, &next);
      if (d.letter != 'n') {
        outcome = scan_field(&in, &d, &rest);
        assigned += outcome == MATCHED && d.to;
      } else if (d.to) {
        store_integer(d.to, d.length, in.taken);
      }
      format = rest;
    }
  }
  FUNLOCK(file);
  va_end(next);
  return outcome == INPUT_FAILED && assigned == 0 ? EOF : assigned;
}
