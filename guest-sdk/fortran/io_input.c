/* Reads one field, and turns text into values. */
#include <ctype.h>

#include "io.h"

/* A number's text, without blanks and in upper case. */
static struct text compact;

static bool to_integer(const char *text, int base, struct item item) {
  bool negative = *text == '-';
  if ((negative || *text == '+') && !*++text) return false;
  uint64_t magnitude = 0, limit = base == 10 ? (1ull << (8 * item.size - 1)) - !negative : UINT64_MAX >> (64 - 8 * item.size);
  for (; *text; text++) {
    int digit = isdigit(*text) ? *text - '0' : isupper(*text) ? *text - 'A' + 10 : base;
    if (digit >= base || magnitude > (limit - digit) / base) return false;
    magnitude = magnitude * base + digit;
  }
  wrun_f_set_integer(item, negative ? -magnitude : magnitude);
  return true;
}

/* Respells the number for strtod, with the point and the scale that the format implies. */
static bool respell_real(struct modes modes, int implied_digits) {
  enum { HUGE_POWER = 100000 };
  char *text = compact.data, *at = text + (*text == '+' || *text == '-');
  if (!strcmp(at, "INF") || !strcmp(at, "INFINITY") || !strcmp(at, "NAN") || !strncmp(at, "NAN(", 4)) return true;
  at += strspn(at, "0123456789");
  bool has_point = *at == (modes.decimal == 'c' ? ',' : '.');
  if (has_point) *at = '.', at += 1 + strspn(at + 1, "0123456789");
  int mantissa = at - text;
  long power = -modes.scale;
  if (*at) {
    if (strchr("EDQ", *at))
      at++;
    else if (*at != '+' && *at != '-')
      return false;
    char *end;
    power = strtol(at, &end, 10);
    if (*end || end == at) return false;
    if (power > HUGE_POWER || power < -HUGE_POWER) power = power > 0 ? HUGE_POWER : -HUGE_POWER;
  }
  char exponent[24];
  compact.length = mantissa;
  wrun_f_append(&compact, exponent, sprintf(exponent, "E%ld", power - (has_point ? 0 : implied_digits)));
  return true;
}

static bool to_real(struct modes modes, int implied_digits, struct item item) {
  if (!respell_real(modes, implied_digits)) return false;
  if (item.size == sizeof(float))
    *(float *)item.data = strtof(compact.data, NULL);
  else
    *(double *)item.data = strtod(compact.data, NULL);
  return true;
}

static bool to_logical(const char *text, struct item item) {
  text += *text == '.';
  if (*text != 'T' && *text != 'F') return false;
  *(bool *)item.data = *text == 'T';
  return true;
}

void wrun_f_convert(struct statement *s, struct edit e, struct item item, const char *text, int length) {
  compact.length = 0;
  wrun_f_extend(&compact, 0);
  for (int i = 0; i < length; i++)
    if (text[i] != ' ' && text[i] != '\t')
      *wrun_f_extend(&compact, 1) = text[i] ? toupper((unsigned char)text[i]) : '?';
    else if (s->modes.blank == 'z' && compact.length > 0 && item.type != LOGICAL)
      *wrun_f_extend(&compact, 1) = '0';
  int base = e.letter == 'B' ? 2 : e.letter == 'O' ? 8 : e.letter == 'Z' ? 16 : 10;
  bool is_integer = item.type == INTEGER || base != 10;
  if (is_integer          ? item.size > 8 || !to_integer(compact.data, base, item)
      : item.type == REAL ? !to_real(s->modes, e.digits > 0 ? e.digits : 0, item)
                          : !to_logical(compact.data, item))
    wrun_f_fail(s, BAD_VALUE, "Bad %s '%.*s' in the input", is_integer ? "integer" : item.type == REAL ? "real" : "logical", length, text);
}

void wrun_f_read_edited(struct statement *s, struct edit e, struct item item) {
  struct unit *u = s->unit;
  bool is_text = e.letter == 'A' || (e.letter == 'G' && item.type == CHARACTER);
  int width = e.width >= 0 ? e.width : is_text ? item.size : 1;
  if (width == 0 && !is_text) return (void)wrun_f_fail(s, BAD_FORMAT, "Input needs a positive width, in the format %s", s->format.text);
  int start = u->position < u->record.length ? u->position : u->record.length;
  int length = u->record.length - start < width ? u->record.length - start : width;
  const char *field = u->record.data + start;
  /* A comma ends a number's field early. */
  const char *comma = is_text ? NULL : memchr(field, s->modes.decimal == 'c' ? ';' : ',', length);
  bool is_short = !comma && length < width;
  if (comma) length = comma - field, width = length + 1;
  u->position += width, s->transferred += length;
  if (is_short && s->modes.pad == 'n') return (void)wrun_f_fail(s, END_OF_RECORD, "End of record");
  if (is_text) {
    int skipped = width <= item.size ? 0 : width - item.size < length ? width - item.size : length;
    wrun_f_set_string(item, field + skipped, length - skipped);
  } else {
    wrun_f_convert(s, e, item, field, length);
  }
  if (is_short && !s->advancing) wrun_f_fail(s, END_OF_RECORD, "End of record");
}
