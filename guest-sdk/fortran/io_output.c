/* Writes one item, by a descriptor or list-directed. */
#include "io.h"

/* Values are put together here, and no statement can begin meanwhile. */
static struct text value;

/* Makes what follows start as wide as a field, or asterisks if it is wider. */
void wrun_f_justify(struct text *out, int start, int width) {
  int length = out->length - start;
  if (width <= 0) return;
  if (length > width) {
    out->length = start;
    memset(wrun_f_extend(out, width), '*', width);
    return;
  }
  wrun_f_extend(out, width - length);
  memmove(out->data + start + width - length, out->data + start, length);
  memset(out->data + start, ' ', width - length);
}

static void edit_integer(struct text *out, struct modes modes, struct edit e, struct item item) {
  int base = e.letter == 'B' ? 2 : e.letter == 'O' ? 8 : e.letter == 'Z' ? 16 : 10, start = out->length, count = 0;
  uint64_t magnitude = 0;
  memcpy(&magnitude, item.data, item.size < 8 ? item.size : 8);
  bool negative = base == 10 && wrun_f_integer(item) < 0;
  if (negative) magnitude = -(uint64_t)wrun_f_integer(item);
  char digits[64];
  for (; magnitude; magnitude /= base) digits[sizeof digits - ++count] = "0123456789ABCDEF"[magnitude % base];
  int least = e.digits < 0 || e.letter == 'G' ? 1 : e.digits, zeros = least > count ? least - count : 0;
  if (count + zeros == 0)
    wrun_f_append(out, " ", 1);
  else if (negative || (base == 10 && modes.sign == 'p'))
    wrun_f_append(out, negative ? "-" : "+", 1);
  memset(wrun_f_extend(out, zeros), '0', zeros);
  wrun_f_append(out, digits + sizeof digits - count, count);
  wrun_f_justify(out, start, e.width);
}

static const char *truth(struct item item) { return *(char *)item.data & 1 ? "T" : "F"; }

void wrun_f_write_edited(struct statement *s, struct edit e, struct item item) {
  value.length = 0;
  if (e.letter == 'A' || (e.letter == 'G' && item.type == CHARACTER)) {
    wrun_f_append(&value, item.data, e.width > 0 && e.width < item.size ? e.width : item.size);
    wrun_f_justify(&value, 0, e.width);
  } else if (item.type == INTEGER || strchr("BOZ", e.letter)) {
    edit_integer(&value, s->modes, e, item);
  } else if (item.type == LOGICAL) {
    wrun_f_append(&value, truth(item), 1);
    wrun_f_justify(&value, 0, e.width);
  } else {
    wrun_f_edit_real(&value, s->modes, e, item);
  }
  wrun_f_put(s, value.data, value.length);
}

static void list_string(struct text *out, char delim, struct item item) {
  if (delim == 'n') return wrun_f_append(out, item.data, item.size);
  const char *quote = delim == 'a' ? "'" : "\"", *text = item.data;
  wrun_f_append(out, quote, 1);
  for (int i = 0; i < item.size; i++) {
    if (text[i] == *quote) wrun_f_append(out, quote, 1);
    wrun_f_append(out, text + i, 1);
  }
  wrun_f_append(out, quote, 1);
}

void wrun_f_list_value(struct text *out, struct modes modes, struct item item) {
  static const int integer_widths[] = {[1] = 4, [2] = 6, [4] = 11, [8] = 20}, complex_widths[] = {[4] = 35, [8] = 53};
  int start = out->length, half = item.size / 2;
  switch (item.type) {
  case INTEGER: return edit_integer(out, modes, (struct edit){'I', 0, integer_widths[item.size], -1, -1}, item);
  case REAL: return wrun_f_list_real(out, modes, item, true);
  case LOGICAL: return wrun_f_append(out, truth(item), 1);
  case CHARACTER: return list_string(out, modes.delim, item);
  case COMPLEX:
    wrun_f_append(out, "(", 1);
    wrun_f_list_real(out, modes, (struct item){REAL, half, item.data}, false);
    wrun_f_append(out, modes.decimal == 'c' ? ";" : ",", 1);
    wrun_f_list_real(out, modes, (struct item){REAL, half, (char *)item.data + half}, false);
    wrun_f_append(out, ")", 1);
    wrun_f_justify(out, start, complex_widths[half]);
  }
}

/* A blank comes before each value, except between two bare strings. */
void wrun_f_write_listed(struct statement *s, struct item item) {
  bool bare = item.type == CHARACTER && s->modes.delim == 'n';
  value.length = 0;
  if (!bare || !s->list.after_string) wrun_f_append(&value, " ", 1);
  s->list.after_string = bare;
  wrun_f_list_value(&value, s->modes, item);
  wrun_f_put(s, value.data, value.length);
}
