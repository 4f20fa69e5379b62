/* What -fsanitize=undefined calls. Each place complains once, as with gcc and clang, and the program goes on. */
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel.h"

/* The compiler lays these out. */
struct place {
  const char *file;
  uint32_t line, column;
};

struct type {
  uint16_t kind; /* 0 for an integer */
  uint16_t form; /* of an integer: twice the logarithm of its bits, plus 1 if it has a sign */
  char name[];
};

struct site {
  struct place place;
  const struct type *type, *other_type;
};

struct access_site {
  struct place place;
  const struct type *type;
  uint8_t alignment_bits;
};

enum { SAID = UINT32_MAX };

static void complain(struct place *place, const char *format, ...) {
  if (place->column == SAID) return;
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fprintf(stderr, "%s:%u:%u: runtime error: %s\n", place->file ? place->file : "?", place->line, place->column, text);
  place->column = SAID;
}

struct digits {
  char text[24];
};

/* An integer of up to 64 bits is passed as it is. */
static struct digits show(const struct type *type, uint64_t value) {
  struct digits digits = {"a value"};
  int spare = 64 - (1 << (type->form >> 1));
  if (type->kind != 0 || spare < 0) return digits;
  if (type->form & 1) snprintf(digits.text, sizeof digits.text, "%lld", (long long)(value << spare) >> spare);
  else snprintf(digits.text, sizeof digits.text, "%llu", (unsigned long long)value);
  return digits;
}

#define SHOW(type, value) show(type, value).text

/* Defines both forms of a handler: -fno-sanitize-recover calls the second. */
#define HANDLER(name, parameters, ...)             \
  void __ubsan_handle_##name parameters {          \
    __VA_ARGS__;                                   \
  }                                                \
  void __ubsan_handle_##name##_abort parameters {  \
    __VA_ARGS__;                                   \
    exit(1);                                       \
  }

static void overflow(struct site *s, uint64_t left, char operation, uint64_t right) {
  complain(&s->place, "%s integer overflow: %s %c %s cannot be represented in type %s", s->type->form & 1 ? "signed" : "unsigned",
           SHOW(s->type, left), operation, SHOW(s->type, right), s->type->name);
}

static void division(struct site *s, uint64_t left, uint64_t right) {
  if (right == 0) complain(&s->place, "division by zero");
  else overflow(s, left, '/', right);
}

static void bad_access(struct access_site *s, uint64_t address) {
  uint64_t alignment = 1ull << s->alignment_bits;
  if (address == 0) complain(&s->place, "access through a null pointer to %s", s->type->name);
  else if (address % alignment) complain(&s->place, "access to %s at a misaligned address, %#lx", s->type->name, address);
  else complain(&s->place, "access to %s where there is no room for one", s->type->name);
}

HANDLER(add_overflow, (struct site * s, uint64_t a, uint64_t b), overflow(s, a, '+', b))
HANDLER(sub_overflow, (struct site * s, uint64_t a, uint64_t b), overflow(s, a, '-', b))
HANDLER(mul_overflow, (struct site * s, uint64_t a, uint64_t b), overflow(s, a, '*', b))
HANDLER(negate_overflow, (struct site * s, uint64_t a), overflow(s, 0, '-', a))
HANDLER(divrem_overflow, (struct site * s, uint64_t a, uint64_t b), division(s, a, b))
HANDLER(type_mismatch_v1, (struct access_site * s, uint64_t address), bad_access(s, address))
HANDLER(shift_out_of_bounds, (struct site * s, uint64_t a, uint64_t b),
        complain(&s->place, "shift of %s by %s places is not defined for type %s", SHOW(s->type, a), SHOW(s->other_type, b), s->type->name))
HANDLER(out_of_bounds, (struct site * s, uint64_t index),
        complain(&s->place, "index %s out of bounds for type %s", SHOW(s->other_type, index), s->type->name))
HANDLER(vla_bound_not_positive, (struct site * s, uint64_t length),
        complain(&s->place, "the length of an array is %s, which is not positive", SHOW(s->type, length)))
HANDLER(float_cast_overflow, (struct site * s, UNUSED uint64_t value),
        complain(&s->place, "a value of type %s is outside the range of type %s", s->type->name, s->other_type->name))
HANDLER(load_invalid_value, (struct site * s, uint64_t value),
        complain(&s->place, "load of %s, which is not a valid value for type %s", SHOW(s->type, value), s->type->name))
HANDLER(implicit_conversion, (struct site * s, uint64_t from, uint64_t to),
        complain(&s->place, "implicit conversion to %s changed %s to %s", s->other_type->name, SHOW(s->type, from), SHOW(s->other_type, to)))
HANDLER(pointer_overflow, (struct place * place, uint64_t from, uint64_t to),
        complain(place, "pointer arithmetic from %#lx to %#lx is not defined", from, to))
HANDLER(invalid_builtin, (struct place * place), complain(place, "a builtin function is not defined for its argument"))
HANDLER(nonnull_arg, (struct place * place), complain(place, "null pointer passed as an argument that is declared never to be null"))
HANDLER(nonnull_return_v1, (UNUSED struct place * declared, struct place *place),
        complain(place, "null pointer returned from a function that is declared never to return null"))
HANDLER(alignment_assumption, (struct place * place, uint64_t address, uint64_t alignment, UNUSED uint64_t offset),
        complain(place, "the address %#lx does not have the assumed alignment of %lu bytes", address, alignment))

void __ubsan_handle_builtin_unreachable(struct place *place) {
  complain(place, "execution reached an unreachable program point");
  exit(1);
}

void __ubsan_handle_missing_return(struct place *place) {
  complain(place, "execution reached the end of a function without returning a value");
  exit(1);
}
