/* Reads one field by an edit descriptor, and turns text into integers and logicals. */
#include "io.h"

/* Stores a number, if it fits. Only decimal numbers are signed: the other bases fill every bit. */
static enum conversion store_checked(const struct item *item, unsigned __int128 magnitude, bool negative, int base) {
  int bits = item->size < sizeof magnitude ? 8 * item->size : 128;
  if (base == 10)
    bits--;
  unsigned __int128 tested = base == 10 && negative && magnitude > 0 ? magnitude - 1 : magnitude;
  if (bits < 128 && tested >> bits != 0)
    return OVERFLOWED;
  unsigned __int128 value = negative ? -magnitude : magnitude;
  if (item->size > sizeof value)
    memset(item->data, 0, item->size);
  copy_short(item->data, (const char *)&value, item->size < sizeof value ? item->size : sizeof value);
  return CONVERTED;
}

/* Blanks after the first are ignored, or are zeros. */
enum conversion wrun_io_to_integer(const struct item *item, const char *text, size_t length, int base, bool zero_blanks) {
  const char *end = text + length;
  while (text < end && is_blank(*text))
    text++;
  bool negative = text < end && *text == '-';
  if (negative || (text < end && *text == '+')) {
    text++;
    if (text == end)
      return MALFORMED;
  }
  unsigned __int128 magnitude = 0;
  for (; text < end; text++) {
    unsigned digit = is_blank(*text) ? 0 : digit_value(*text);
    if (is_blank(*text) && !zero_blanks)
      continue;
    if (digit >= (unsigned)base)
      return MALFORMED;
    /* Wasm multiplies 128 bits slowly, and few numbers need them. */
    if (magnitude <= UINT64_MAX / 32)
      magnitude = (uint64_t)magnitude * base + digit;
    else if (magnitude <= (~(unsigned __int128)0 - digit) / base)
      magnitude = magnitude * base + digit;
    else
      return OVERFLOWED;
  }
  return store_checked(item, magnitude, negative, base);
}

enum conversion wrun_io_to_logical(const struct item *item, const char *text, size_t length) {
  const char *end = text + length;
  while (text < end && is_blank(*text))
    text++;
  if (text < end && *text == '.')
    text++;
  if (text == end || (upper_case(*text) != 'T' && upper_case(*text) != 'F'))
    return MALFORMED;
  store_integer(item->data, item->size, upper_case(*text) == 'T');
  return CONVERTED;
}

static size_t rest_of_record(const struct unit *u) {
  return u->position < u->record.length ? u->record.length - u->position : 0;
}

/* Deals with a field that reaches past the record's end, and of which `length` characters exist.
 * Returns whether blanks may stand for the others. */
static bool may_pad(struct statement *s, size_t length) {
  const struct unit *u = s->unit;
  bool last_line = u->file && u->access != DIRECT && u->terminator == 0;
  if (last_line && length == 0 && (s->choices[ADVANCE] == NO || s->modes.pad == NO))
    return wrun_io_end_of_file(s);
  if (s->modes.pad == NO || u->access == DIRECT)
    return wrun_io_end_of_record(s);
  return true;
}

/* Nonadvancing input defines the item of a short field, and then reports the record's end. */
static void end_field(struct statement *s, bool is_short) {
  if (is_short && s->choices[ADVANCE] == NO)
    wrun_io_end_of_record(s);
}

static void read_string(struct statement *s, const struct edit *e, const struct item *item) {
  struct unit *u = s->unit;
  size_t wanted = item->category == CATEGORY_CHARACTER && item->kind > 1 ? item->size / item->kind : item->size;
  size_t width = e->width > 0 ? (size_t)e->width : wanted;
  size_t available = rest_of_record(u);
  const char *field = u->record.data + u->position;

  /* Of a field that is wider than the item, the last characters count. */
  size_t skipped = width > wanted ? width - wanted : 0;
  size_t length = width < available ? width : available;
  size_t size = length;
  if (u->utf8) {
    length = width;
    size = wrun_io_measure_utf8(field, available, &length);
    skipped = wrun_io_measure_utf8(field, size, &skipped);
  } else if (skipped > size) {
    skipped = size;
  }
  s->transferred += length;
  if (length < width && !may_pad(s, length))
    return;
  u->position += skipped;
  s->value.length = 0;
  wrun_io_take_characters(s, &s->value, size - skipped);
  wrun_io_store_characters(s, item, s->value.data, s->value.length);
  u->position += width - length;
  end_field(s, length < width);
}

static void convert(struct statement *s, const struct edit *e, const struct item *item, const char *text, size_t length) {
  enum edit_code code = effective_code(e, item);
  if (code == EDIT_L) {
    if (wrun_io_to_logical(item, text, length) != CONVERTED)
      wrun_io_fail(s, BAD_VALUE, "Bad value on logical read");
  } else if (code <= EDIT_Z) {
    int base = code == EDIT_I ? 10 : 1 << digit_bits(e);
    enum conversion outcome = wrun_io_to_integer(item, text, length, base, s->modes.blank == BLANK_ZERO);
    if (outcome == MALFORMED)
      wrun_io_fail(s, BAD_VALUE, "Bad value during integer read");
    else if (outcome == OVERFLOWED)
      wrun_io_fail(s, VALUE_OVERFLOW, "Value overflowed during integer read");
  } else if (wrun_io_to_real(item, text, length, &s->modes, e->digits) != CONVERTED) {
    wrun_io_fail(s, BAD_VALUE, "Bad value during floating point read");
  }
}

void wrun_io_read_edited(struct statement *s, const struct edit *e, const struct item *item) {
  struct unit *u = s->unit;
  if (e->width == 0) {
    wrun_io_fail_in_format(s, e->column + 1, "Positive integer required in format");
    return;
  }
  if (effective_code(e, item) == EDIT_A) {
    read_string(s, e, item);
    return;
  }
  size_t width = e->width > 0 ? e->width : 1;
  size_t available = rest_of_record(u);
  size_t present = width < available ? width : available;
  const char *field = u->record.data + u->position;

  /* A comma ends a number's field early. */
  size_t length = find_byte(field, present, value_separator(&s->modes));
  bool is_short = length == present && length < width;
  u->position += length < present ? length + 1 : width;
  s->transferred += length;
  if (is_short && !may_pad(s, length))
    return;
  convert(s, e, item, field, length);
  end_field(s, is_short);
}
