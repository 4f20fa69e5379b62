/* Writes one item, by an edit descriptor or list-directed. */
#include "../../c/text/digits.h"
#include "io.h"

/* Values are put together here, and no statement can begin meanwhile. */
static struct buffer value;

/* Appends a field of `width` characters, and returns the last `length` of them for the caller to fill.
 * If they do not fit, the field is asterisks and the result is null. A width of 0 or less fits anything. */
char *wrun_io_justify(struct buffer *out, size_t length, int width) {
  if (width <= 0)
    return extend(out, length);
  char *field = extend(out, width);
  if (length > (size_t)width) {
    memset(field, '*', width);
    return NULL;
  }
  fill_bytes(field, ' ', width - length);
  return field + width - length;
}

/* `sign` may be 0. The digits have no leading zero, so zero has none at all. */
static void lay_out_integer(struct buffer *out, char sign, const char *digits, size_t count, int least, int width) {
  size_t zeros = (size_t)least > count ? least - count : 0;
  if (count + zeros == 0) {
    append_copies(out, ' ', width > 0 ? width : 1);
    return;
  }
  size_t signs = sign != 0;
  char *to = wrun_io_justify(out, signs + zeros + count, width);
  if (!to)
    return;
  *to = sign;
  if (zeros > 0)
    fill_bytes(to + signs, '0', zeros);
  copy_bytes(to + signs + zeros, digits, count);
}

static void edit_decimal(struct buffer *out, const struct modes *modes, const struct item *item, int least, int width) {
  __int128 number = load_integer(item->data, item->size);
  if (item->size == sizeof number)
    memcpy(&number, item->data, sizeof number);
  unsigned __int128 magnitude = number < 0 ? -(unsigned __int128)number : (unsigned __int128)number;
  char room[2 * INTEGER_ROOM];
  char *end = room + sizeof room;
  char *start = end;
  for (; magnitude > UINT64_MAX; magnitude /= 10) {
    start--;
    *start = '0' + magnitude % 10;
  }
  if (magnitude > 0)
    start = write_decimal(start, magnitude);
  char sign = modes->sign == SIGN_PLUS ? '+' : 0;
  lay_out_integer(out, number < 0 ? '-' : sign, start, end - start, least, width);
}

/* B, O and Z editing show the bits of an item of any type. */
static void edit_bits(struct buffer *out, const struct item *item, int digit_bits, int least, int width) {
  static struct buffer digits;
  const unsigned char *bytes = (const unsigned char *)item->data;
  digits.length = 0;
  for (size_t left = (8 * item->size + digit_bits - 1) / digit_bits; left > 0; left--) {
    size_t bit = (left - 1) * digit_bits;
    unsigned pair = bytes[bit / 8];
    if (bit / 8 + 1 < item->size)
      pair |= bytes[bit / 8 + 1] << 8;
    unsigned digit = pair >> bit % 8 & ((1 << digit_bits) - 1);
    if (digit > 0 || digits.length > 0)
      append_char(&digits, "0123456789ABCDEF"[digit]);
  }
  lay_out_integer(out, 0, digits.data, digits.length, least, width);
}

static char truth(const struct item *item) { return load_integer(item->data, item->size) ? 'T' : 'F'; }

/* An item that is not a string is written as its bytes. */
static void write_string(struct statement *s, const struct item *item, int width) {
  int kind = item->category == CATEGORY_CHARACTER ? item->kind : 1;
  size_t length = kind == 1 ? item->size : item->size / kind;
  if (width > 0 && (size_t)width > length)
    wrun_io_fill(s, ' ', width - length);
  else if (length == 0)
    wrun_io_field(s, 0); /* even an empty string makes blanks of what X has skipped */
  else if (width > 0)
    length = width;
  wrun_io_put_characters(s, item->data, kind, length);
}

void wrun_io_write_edited(struct statement *s, const struct edit *e, const struct item *item) {
  int least = e->digits == ABSENT || e->code == EDIT_G ? 1 : e->digits;
  value.length = 0;
  switch (effective_code(e, item)) {
  case EDIT_A:
    write_string(s, item, e->width);
    return;
  case EDIT_I:
    edit_decimal(&value, &s->modes, item, least, e->width);
    break;
  case EDIT_B:
  case EDIT_O:
  case EDIT_Z:
    edit_bits(&value, item, digit_bits(e), least, e->width);
    break;
  case EDIT_L:
    *wrun_io_justify(&value, 1, e->width) = truth(item);
    break;
  default:
    if (!wrun_io_edit_real(&value, &s->modes, e, item))
      wrun_io_fail(s, BAD_FORMAT, "Scale factor out of range in format specifier 'E' or 'D'");
  }
  wrun_io_put(s, value.data, value.length);
}

/* Writes a string in the quotes that a delimiter mode asks for. */
void wrun_io_write_delimited(struct statement *s, const struct item *item, int delim) {
  if (delim <= DELIM_NONE) {
    write_string(s, item, ABSENT);
    return;
  }
  char quote = delim == DELIM_QUOTE ? '"' : '\'';
  wrun_io_fill(s, quote, 1);
  for (size_t at = 0; at < item->size; at += item->kind) {
    if (load_integer(item->data + at, item->kind) == quote)
      wrun_io_fill(s, quote, 1);
    wrun_io_put_characters(s, item->data + at, item->kind, 1);
  }
  wrun_io_fill(s, quote, 1);
}

static void list_complex(struct buffer *out, const struct modes *modes, const struct item *item) {
  struct item real = complex_part(item, 0);
  struct item imaginary = complex_part(item, 1);
  append_char(out, '(');
  wrun_io_list_real(out, modes, &real, false);
  append_char(out, value_separator(modes));
  wrun_io_list_real(out, modes, &imaginary, false);
  append_char(out, ')');
}

/* Appends a value that is not a string. Integers and reals are padded to the width of their kind. */
void wrun_io_list_value(struct buffer *out, const struct modes *modes, const struct item *item) {
  static const int integer_widths[] = {[1] = 4, [2] = 6, [4] = 11, [8] = 20, [16] = 40};
  switch (item->category) {
  case CATEGORY_INTEGER:
    edit_decimal(out, modes, item, 1, integer_widths[item->kind]);
    break;
  case CATEGORY_REAL:
    wrun_io_list_real(out, modes, item, true);
    break;
  case CATEGORY_COMPLEX:
    list_complex(out, modes, item);
    break;
  default:
    append_char(out, truth(item));
  }
}

/* A blank comes before each value, except between two strings without quotes. */
void wrun_io_write_listed(struct statement *s, const struct item *item) {
  bool is_string = item->category == CATEGORY_CHARACTER;
  bool bare = is_string && s->modes.delim <= DELIM_NONE;
  bool joined = bare && s->list.after_string;
  s->list.after_string = bare;
  if (is_string) {
    wrun_io_fill(s, ' ', joined ? 0 : 1);
    wrun_io_write_delimited(s, item, s->modes.delim);
    return;
  }
  value.length = 0;
  append_char(&value, ' ');
  wrun_io_list_value(&value, &s->modes, item);
  if (item->category == CATEGORY_COMPLEX) {
    size_t width = 2 * wrun_io_list_real_width(item->kind) + strlen(" (,)");
    wrun_io_fill(s, ' ', width > value.length ? width - value.length : 0);
  }
  wrun_io_put(s, value.data, value.length);
}
