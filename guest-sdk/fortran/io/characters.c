/* Strings of every kind, between variables and records.
 *
 * A record has a byte for each character, except in a UTF-8 file. A character that its destination
 * cannot hold becomes a question mark. */
#include "io.h"

/* Assigns to a variable of default kind. */
void wrun_io_assign(char *variable, size_t size, const char *text, size_t length) {
  if (length > size)
    length = size;
  move_bytes(variable, text, length);
  fill_bytes(variable + length, ' ', size - length);
}

static uint32_t load_character(const char *data, int kind, size_t index) {
  uint32_t code = load_integer(data + index * kind, kind);
  return kind == 4 ? code : code & ((1u << 8 * kind) - 1);
}

static void store_character(char *data, int kind, size_t index, uint32_t code) {
  bool fits = kind == 4 || code >> 8 * kind == 0;
  store_integer(data + index * kind, kind, fits ? code : '?');
}

enum { MAX_UTF8_LENGTH = 6 };

/* Returns the number of bytes. */
static int encode_utf8(char bytes[MAX_UTF8_LENGTH], uint32_t code) {
  if (code < 0x80) {
    bytes[0] = code;
    return 1;
  }
  int length = 2;
  while (length < MAX_UTF8_LENGTH && code >> (5 * length + 1) != 0)
    length++;
  for (int i = length - 1; i > 0; i--) {
    bytes[i] = 0x80 | (code & 0x3f);
    code >>= 6;
  }
  bytes[0] = 0xff00 >> length | code;
  return length;
}

static bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

/* Returns the number of bytes, or 0 if they are not UTF-8. */
static int decode_utf8(const char *text, size_t available, uint32_t *code) {
  *code = (unsigned char)text[0];
  if (*code < 0x80)
    return 1;
  size_t length = __builtin_clz(~(*code << 24));
  if (length < 2 || length > MAX_UTF8_LENGTH || length > available)
    return 0;
  *code &= 0x7f >> length;
  for (size_t i = 1; i < length; i++) {
    if (!is_continuation(text[i]))
      return 0;
    *code = *code << 6 | (text[i] & 0x3f);
  }
  return length;
}

/* Returns the size in bytes of the first `characters` of the text. Lowers that count if there are fewer. */
size_t wrun_io_measure_utf8(const char *text, size_t length, size_t *characters) {
  size_t size = 0;
  size_t count = 0;
  for (; size < length && count < *characters; count++) {
    size++;
    while (size < length && is_continuation(text[size]))
      size++;
  }
  *characters = count;
  return size;
}

static void put_character(struct statement *s, uint32_t code) {
  struct unit *u = s->unit;
  char bytes[MAX_UTF8_LENGTH];
  if (u->utf8) {
    wrun_io_put(s, bytes, encode_utf8(bytes, code));
    return;
  }
  char *field = wrun_io_field(s, 1);
  if (field && u->wide_kind) {
    *field = WIDE_MARK;
    store_character(u->wide_line, u->wide_kind, u->position - 1, code);
  } else if (field) {
    store_character(field, 1, 0, code);
  }
}

/* Strings of default kind go to a UTF-8 file as they are. */
void wrun_io_put_characters(struct statement *s, const char *data, int kind, size_t count) {
  if (kind == 1 && !s->unit->wide_kind) {
    wrun_io_put(s, data, count);
    return;
  }
  for (size_t i = 0; i < count; i++)
    put_character(s, load_character(data, kind, i));
}

/* Passes `count` bytes of the record, and appends them. Those of a wide internal file become UTF-8. */
void wrun_io_take_characters(struct statement *s, struct buffer *to, size_t count) {
  struct unit *u = s->unit;
  if (!u->wide_kind)
    append(to, u->record.data + u->position, count);
  for (size_t i = 0; u->wide_kind && i < count; i++) {
    char bytes[MAX_UTF8_LENGTH];
    uint32_t code = load_character(u->wide_line, u->wide_kind, u->position + i);
    append(to, bytes, encode_utf8(bytes, code));
  }
  u->position += count;
}

/* Assigns text that wrun_io_take_characters gave. An item that is not a string takes it as bytes. */
void wrun_io_store_characters(struct statement *s, const struct item *item, const char *text, size_t length) {
  bool utf8 = s->unit->utf8 || s->unit->wide_kind;
  int kind = item->category == CATEGORY_CHARACTER ? item->kind : 1;
  if (kind == 1 && !utf8) {
    wrun_io_assign(item->data, item->size, text, length);
    return;
  }
  size_t at = 0;
  for (size_t i = 0; i < item->size / kind; i++) {
    uint32_t code = ' ';
    if (at < length && utf8) {
      int size = decode_utf8(text + at, length - at, &code);
      if (size == 0) {
        wrun_io_fail(s, BAD_VALUE, "Invalid UTF-8 encoding");
        return;
      }
      at += size;
    } else if (at < length) {
      code = (unsigned char)text[at];
      at++;
    }
    store_character(item->data, kind, i, code);
  }
}
