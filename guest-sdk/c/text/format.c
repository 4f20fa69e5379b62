/* The output buffer, and the fields that hold strings and integers. */
#include "format.h"
#include "digits.h"

void __wrun_deliver(struct output *out) {
  size_t length = out->used;
  out->used = 0;
  out->delivered += length;
  if (length > 0 && !out->failed)
    out->deliver(out, out->buffer, length);
}

void __wrun_put_long(struct output *out, const char *text, size_t length) {
  if (length > sizeof out->buffer - out->used)
    __wrun_deliver(out);
  if (length <= sizeof out->buffer) {
    copy_bytes(out->buffer + out->used, text, length);
    out->used += length;
    return;
  }
  out->delivered += length;
  if (!out->failed)
    out->deliver(out, text, length);
}

void __wrun_put_repeated(struct output *out, char c, size_t count) {
  uint64_t eight = (unsigned char)c * 0x0101010101010101ull;
  while (count > 0) {
    size_t part = count < 8 ? count : 8;
    if (out->used > sizeof out->buffer - 8)
      __wrun_deliver(out);
    __builtin_memcpy(out->buffer + out->used, &eight, 8);
    out->used += part;
    count -= part;
  }
}

void __wrun_format_text(struct output *out, const struct conversion *how, const char *text, size_t length) {
  ptrdiff_t padding = start_field(out, how, 0, 0, length);
  put_text(out, text, length);
  put_repeated(out, how->fill, padding);
}

/* Writes a number in a base of 2^bits so that it ends at `end`, and returns its start. */
static char *write_bits(char *end, uint64_t number, int bits, bool upper_case) {
  const char *digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
  do {
    end--;
    *end = digits[number & ((1u << bits) - 1)];
    number >>= bits;
  } while (number > 0);
  return end;
}

void __wrun_format_integer(struct output *out, const struct conversion *how, char sign, uint64_t magnitude) {
  char room[64];
  char *end = room + sizeof room;
  char *start;
  char base = 0;
  int letter = lower_case(how->letter);
  bool shows_base = how->flags & FLAG_ALTERNATE;
  if (letter == 'x' || letter == 'b') {
    start = write_bits(end, magnitude, letter == 'x' ? 4 : 1, how->letter == 'X');
    if (shows_base && magnitude != 0)
      base = how->letter;
  } else if (letter == 'o') {
    start = write_bits(end, magnitude, 3, false);
  } else {
    start = write_decimal(end, magnitude);
  }
  if (magnitude == 0 && how->precision == 0)
    start = end;
  if (letter == 'o' && shows_base && (start == end || *start != '0')) {
    start--;
    *start = '0';
  }

  ptrdiff_t count = end - start;
  ptrdiff_t zeros = how->precision > count ? how->precision - count : 0;
  ptrdiff_t padding = start_field(out, how, sign, base, (size_t)(zeros + count));
  put_repeated(out, '0', zeros);
  put_text(out, start, (size_t)count);
  put_repeated(out, how->fill, padding);
}
