/* Numbers and strings as text: what printf and the C++ streams share. */
#ifndef WRUN_TEXT_FORMAT_H
#define WRUN_TEXT_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bytes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gathers the pieces of one call's text, so that its destination gets them all at once. */
struct output {
  void (*deliver)(struct output *out, const char *text, size_t length);
  void *destination;
  size_t delivered; /* bytes, whether or not the destination had room */
  size_t used;      /* of the buffer */
  bool failed;      /* set by deliver */
  char buffer[512];
};

enum conversion_flag {
  FLAG_LEFT = 1 << 0,      /* the padding follows the text */
  FLAG_INTERNAL = 1 << 1,  /* the padding follows the sign or the 0x */
  FLAG_ZERO = 1 << 2,      /* printf's 0, which pads only digits: it does not apply to inf and nan */
  FLAG_PLUS = 1 << 3,      /* + */
  FLAG_SPACE = 1 << 4,     /* a space in place of a plus sign */
  FLAG_ALTERNATE = 1 << 5, /* # */
  FLAG_GROUPED = 1 << 6,   /* ', which does nothing: no locale of musl's groups digits */
  FLAG_LOCAL = 1 << 7,     /* glibc's I, which does nothing either */
};

/* How to write one value, in printf's terms. */
struct conversion {
  unsigned flags;
  int width;
  int precision; /* negative if there is none */
  char letter;   /* such as d, x or G */
  char fill;     /* what pads the text to the width */
};

/* Hands what is in the buffer to the destination. */
void __wrun_deliver(struct output *out);
void __wrun_put_long(struct output *out, const char *text, size_t length);
void __wrun_put_repeated(struct output *out, char c, size_t count);

void __wrun_format_text(struct output *out, const struct conversion *how, const char *text, size_t length);
/* `sign` is the character that goes first, or 0. */
void __wrun_format_integer(struct output *out, const struct conversion *how, char sign, uint64_t magnitude);
void __wrun_format_double(struct output *out, const struct conversion *how, double value);
void __wrun_format_long_double(struct output *out, const struct conversion *how, long double value);

TEXT_INLINE void start_output(struct output *out, void (*deliver)(struct output *, const char *, size_t),
                              void *destination) {
  out->deliver = deliver;
  out->destination = destination;
  out->delivered = 0;
  out->used = 0;
  out->failed = false;
}

TEXT_INLINE void put_char(struct output *out, char c) {
  if (out->used == sizeof out->buffer)
    __wrun_deliver(out);
  size_t used = out->used;
  out->buffer[used] = c;
  out->used = used + 1;
}

TEXT_INLINE void put_text(struct output *out, const char *text, size_t length) {
  size_t used = out->used;
  if (length > SHORT_COPY || used > sizeof out->buffer - SHORT_COPY) {
    __wrun_put_long(out, text, length);
    return;
  }
  copy_short(out->buffer + used, text, length);
  out->used = used + length;
}

TEXT_INLINE void put_repeated(struct output *out, char c, ptrdiff_t count) {
  if (count > 0)
    __wrun_put_repeated(out, c, (size_t)count);
}

/* Returns the character that goes before a signed number, or 0. */
TEXT_INLINE char sign_of(const struct conversion *how, bool negative) {
  if (negative)
    return '-';
  if (how->flags & FLAG_PLUS)
    return '+';
  return how->flags & FLAG_SPACE ? ' ' : 0;
}

/* Writes all that comes before a field's body of `length` bytes: padding, the sign, and a 0 with the letter of the
 * base. Either of the last two may be 0 for none. It returns how much padding must follow the body. */
TEXT_INLINE ptrdiff_t start_field(struct output *out, const struct conversion *how, char sign, char base,
                                  size_t length) {
  ptrdiff_t padding = how->width - (ptrdiff_t)length - (sign ? 1 : 0) - (base ? 2 : 0);
  unsigned side = how->flags & (FLAG_LEFT | FLAG_INTERNAL);
  if (side == 0)
    put_repeated(out, how->fill, padding);
  if (sign)
    put_char(out, sign);
  /* printf's zeros follow both the sign and the base, but a stream's padding follows the first that there is. */
  bool pads_before_base = sign && !(how->flags & FLAG_ZERO);
  if (side == FLAG_INTERNAL && pads_before_base)
    put_repeated(out, how->fill, padding);
  if (base) {
    put_char(out, '0');
    put_char(out, base);
  }
  if (side == FLAG_INTERNAL && !pads_before_base)
    put_repeated(out, how->fill, padding);
  return side & FLAG_LEFT ? padding : 0;
}

#ifdef __cplusplus
}
#endif

#endif
