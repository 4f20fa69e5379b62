/* Turns text into reals, by respelling it for strtod. */
#include <math.h>

#include "decimal.h"

/* An exponent beyond this overflows or underflows in every kind, whatever the digits. */
enum { HUGE_EXPONENT = 100000000 };

struct scanner {
  const char *at, *end;
  bool zero_blanks;
};

/* Returns the next character in upper case, or EOF. Blanks are ignored, or are zeros. */
static inline int peek(struct scanner *in) {
  for (; in->at < in->end; in->at++) {
    if (!is_blank(*in->at))
      return upper_case((unsigned char)*in->at);
    if (in->zero_blanks)
      return '0';
  }
  return EOF;
}

static inline bool accept(struct scanner *in, int c) {
  if (peek(in) != c)
    return false;
  in->at++;
  return true;
}

static bool accept_word(struct scanner *in, const char *word) {
  size_t length = strlen(word);
  for (size_t i = 0; i < length; i++) {
    if (in->at + i == in->end || upper_case(in->at[i]) != word[i])
      return false;
  }
  in->at += length;
  return true;
}

/* Copies digits, and returns the place after them. */
static inline char *copy_digits(struct scanner *in, char *to) {
  for (int c = peek(in); is_digit(c); c = peek(in)) {
    *to = c;
    to++;
    in->at++;
  }
  return to;
}

/* Reads the rest of the text, which is a letter, a sign or both, and then digits. */
static bool scan_exponent(struct scanner *in, int64_t *exponent) {
  bool has_letter = accept(in, 'E') || accept(in, 'D') || accept(in, 'Q');
  bool zero_blanks = in->zero_blanks;
  in->zero_blanks = false;
  bool negative = accept(in, '-');
  bool has_sign = negative || accept(in, '+');
  in->zero_blanks = zero_blanks;
  if ((!has_letter && !has_sign) || !is_digit(peek(in)))
    return false;
  int64_t value = 0;
  for (int c = peek(in); is_digit(c); c = peek(in)) {
    if (value < HUGE_EXPONENT)
      value = 10 * value + c - '0';
    in->at++;
  }
  *exponent = negative ? -value : value;
  return peek(in) == EOF;
}

static void store(const struct item *item, const char *text) {
  if (item->kind == 4) {
    float value = strtof(text, NULL);
    memcpy(item->data, &value, sizeof value);
  } else if (item->kind == 8) {
    double value = strtod(text, NULL);
    memcpy(item->data, &value, sizeof value);
  } else {
    long double value = strtold(text, NULL);
    memcpy(item->data, &value, sizeof value);
  }
}

static enum conversion to_not_finite(const struct item *item, struct scanner *in, bool negative) {
  bool is_nan = accept_word(in, "NAN");
  if (!is_nan && !accept_word(in, "INFINITY") && !accept_word(in, "INF"))
    return MALFORMED;
  if (is_nan && accept(in, '(')) {
    in->at = memchr(in->at, ')', in->end - in->at);
    if (!in->at)
      return MALFORMED;
    in->at++;
  }
  if (peek(in) != EOF)
    return MALFORMED;
  const char *spelling = is_nan ? "-nan" : "-inf";
  store(item, negative ? spelling : spelling + 1);
  return CONVERTED;
}

/* Compares the magnitude of a real with that of the text that it was read from. */
static int compare(const struct real *x, struct decimal text) {
  while (text.count > 0 && text.digits[0] == '0') {
    text.digits++;
    text.count--;
    text.point--;
  }
  if (!x->finite)
    return 1;
  struct decimal exact;
  wrun_io_exact_digits(&exact, x);
  if (exact.count == 0 || text.count == 0)
    return exact.count - text.count;
  if (exact.point != text.point)
    return exact.point > text.point ? 1 : -1;
  for (int i = 0; i < exact.count || i < text.count; i++) {
    if (digit_at(&exact, i) != digit_at(&text, i))
      return digit_at(&exact, i) - digit_at(&text, i);
  }
  return 0;
}

/* Moves the nearest real to its neighbour if it lies on the wrong side of the text.
 * Neighbouring magnitudes have consecutive bit patterns. */
static void round_directed(const struct item *item, struct decimal text, int mode) {
  struct real x;
  wrun_io_unpack_real(&x, item);
  bool away = mode == (x.negative ? ROUND_DOWN : ROUND_UP);
  int order = compare(&x, text);
  unsigned __int128 bits = 0;
  memcpy(&bits, item->data, item->size);
  if (away && order < 0)
    bits++;
  else if (!away && order > 0)
    bits--;
  memcpy(item->data, &bits, item->size);
}

/* Writes an exponent for strtod, and ends the string. */
static void spell_exponent(char *to, int64_t exponent) {
  char room[INTEGER_ROOM];
  char *end = room + sizeof room;
  char *start = write_decimal(end, llabs(exponent));
  to[0] = 'e';
  to[1] = exponent < 0 ? '-' : '+';
  copy_short(to + 2, start, end - start);
  to[2 + (end - start)] = '\0';
}

/* Text without a point has `implied_digits` after it. If that is ABSENT the input is list-directed,
 * and must have a digit. */
enum conversion wrun_io_to_real(const struct item *item, const char *text, size_t length, const struct modes *modes,
                                int implied_digits) {
  static struct buffer spelling;
  bool listed = implied_digits == ABSENT;
  struct scanner in = {text, text + length, false};
  bool negative = accept(&in, '-');
  if (!negative)
    accept(&in, '+');
  if (peek(&in) == 'I' || peek(&in) == 'N')
    return to_not_finite(item, &in, negative);

  in.zero_blanks = !listed && modes->blank == BLANK_ZERO;
  spelling.length = 0;
  char *sign = extend(&spelling, length + INTEGER_ROOM);
  char *digits = sign + 2;
  sign[0] = negative ? '-' : '+';
  sign[1] = '0';
  char *end = copy_digits(&in, digits);
  int64_t places = listed ? 0 : implied_digits;
  if (accept(&in, decimal_symbol(modes))) {
    char *point = end;
    end = copy_digits(&in, point);
    places = end - point;
  }
  if (end == digits && listed)
    return MALFORMED;
  int64_t exponent = listed ? 0 : -modes->scale;
  if (peek(&in) != EOF && !scan_exponent(&in, &exponent))
    return MALFORMED;
  spell_exponent(end, exponent - places);
  store(item, sign);
  if (modes->round >= ROUND_UP)
    round_directed(item, (struct decimal){digits, end - digits, end - digits + exponent - places}, modes->round);
  return CONVERTED;
}
