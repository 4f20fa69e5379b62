/* The fields that hold floating-point numbers: %f, %e, %g and %a. */
#include "digits.h"
#include "format.h"

enum { DEFAULT_PRECISION = 6 };

/* A number of either IEEE format, taken apart. */
struct unpacked {
  struct binary magnitude; /* for an infinity or a NaN, its fraction */
  int fraction_bits;       /* how many of its bits follow the leading one in this format */
  bool negative;
  bool finite;
};

static bool is_upper_case(const struct conversion *how) { return how->letter < 'a'; }

static bool is_zero(const struct binary *number) { return number->high == 0 && number->low == 0; }

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
  if (value < low)
    return low;
  return value > high ? high : value;
}

static bool shows_point(const struct conversion *how, int64_t places) {
  return places > 0 || (how->flags & FLAG_ALTERNATE);
}

/* Writes an exponent such as e+05 so that it ends at `end`, and returns its start. */
static char *write_exponent(char *end, char letter, int exponent, int least_digits) {
  char *start = write_decimal(end, (uint64_t)(exponent < 0 ? -exponent : exponent));
  if (end - start < least_digits)
    start--; /* write_decimal has put a zero there */
  start[-1] = exponent < 0 ? '-' : '+';
  start[-2] = letter;
  return start - 2;
}

/* Writes a number with `places` digits after the point, which are all that it has or more, and then a suffix. */
static void put_number(struct output *out, const struct conversion *how, char sign, char base,
                       const struct decimal *number, int64_t places, const char *suffix, size_t suffix_length) {
  int64_t whole = number->point > 0 ? number->point : 1;
  int64_t whole_digits = clamp(number->point, 0, number->count);
  int64_t leading_zeros = clamp(-number->point, 0, places);
  int64_t fraction_digits = number->count - whole_digits;
  bool point = shows_point(how, places);

  ptrdiff_t padding = start_field(out, how, sign, base, (size_t)(whole + point + places) + suffix_length);
  put_text(out, number->digits, (size_t)whole_digits);
  put_repeated(out, '0', whole - whole_digits);
  if (point)
    put_char(out, '.');
  put_repeated(out, '0', leading_zeros);
  put_text(out, number->digits + whole_digits, (size_t)fraction_digits);
  put_repeated(out, '0', places - leading_zeros - fraction_digits);
  if (suffix_length > 0)
    put_text(out, suffix, suffix_length);
  put_repeated(out, how->fill, padding);
}

/* Writes a number that has been rounded for the conversion. */
static void put_decimal(struct output *out, const struct conversion *how, char sign, struct decimal *number,
                        struct rounding where) {
  int letter = lower_case(how->letter);
  int exponent = number->point - 1;
  bool scientific = letter == 'e' || (letter == 'g' && (exponent < -4 || exponent >= where.digits));
  char room[INTEGER_ROOM];
  char *end = room + sizeof room;
  char *suffix = end;
  if (scientific) {
    suffix = write_exponent(end, is_upper_case(how) ? 'E' : 'e', exponent, 2);
    number->point = 1;
  }
  int64_t places = where.significant ? where.digits - number->point : where.digits;
  if (letter == 'g' && !(how->flags & FLAG_ALTERNATE)) {
    while (number->count > 0 && number->digits[number->count - 1] == '0')
      number->count--;
    places = clamp(number->count - number->point, 0, places);
  }
  put_number(out, how, sign, 0, number, places, suffix, (size_t)(end - suffix));
}

static struct rounding rounding_for(const struct conversion *how) {
  int64_t precision = how->precision < 0 ? DEFAULT_PRECISION : how->precision;
  switch (lower_case(how->letter)) {
  case 'f':
    return (struct rounding){false, precision};
  case 'e':
    return (struct rounding){true, precision + 1};
  default:
    return (struct rounding){true, precision > 0 ? precision : 1};
  }
}

/* The digits can take many kilobytes of stack, which only this case should touch. */
__attribute__((noinline)) static void put_exactly(struct output *out, const struct conversion *how, char sign,
                                                  const struct binary *magnitude, struct rounding where) {
  char room[exact_room(magnitude)];
  struct decimal number;
  __wrun_round_exactly(magnitude, where, room, &number);
  put_decimal(out, how, sign, &number, where);
}

/* As in glibc, the first digit is the number's leading bit: 0 if it is subnormal, and 2 if rounding carries. */
__attribute__((noinline)) static void put_hexadecimal(struct output *out, const struct conversion *how, char sign,
                                                      const struct unpacked *value) {
  unsigned __int128 bits = (unsigned __int128)value->magnitude.high << 64 | value->magnitude.low;
  int exponent = bits == 0 ? 0 : value->magnitude.exponent + value->fraction_bits;
  int places = value->fraction_bits / 4;
  if (how->precision < 0) {
    for (; places > 0 && (bits & 15) == 0; places--)
      bits >>= 4;
  } else if (how->precision < places) {
    int dropped = 4 * (places - how->precision);
    unsigned __int128 half = (unsigned __int128)1 << (dropped - 1);
    unsigned odd = bits >> dropped & 1;
    bits = (bits + half - 1 + odd) >> dropped;
    places = how->precision;
  }

  bool upper_case = is_upper_case(how);
  char digits[32];
  for (int i = places; i >= 0; i--) {
    digits[i] = (upper_case ? "0123456789ABCDEF" : "0123456789abcdef")[bits & 15];
    bits >>= 4;
  }
  struct decimal number = {digits, places + 1, 1};
  char room[INTEGER_ROOM];
  char *end = room + sizeof room;
  char *suffix = write_exponent(end, upper_case ? 'P' : 'p', exponent, 1);
  put_number(out, how, sign, upper_case ? 'X' : 'x', &number, how->precision < 0 ? places : how->precision, suffix,
             (size_t)(end - suffix));
}

static void put_not_finite(struct output *out, const struct conversion *how, char sign, bool infinite) {
  struct conversion field = *how;
  if (field.flags & FLAG_ZERO) {
    field.flags &= ~FLAG_INTERNAL;
    field.fill = ' ';
  }
  const char *name = infinite ? "inf" : "nan";
  if (is_upper_case(how))
    name = infinite ? "INF" : "NAN";
  ptrdiff_t padding = start_field(out, &field, sign, 0, 3);
  put_text(out, name, 3);
  put_repeated(out, field.fill, padding);
}

static void put_float(struct output *out, const struct conversion *how, struct unpacked *value) {
  char sign = sign_of(how, value->negative);
  struct binary *magnitude = &value->magnitude;
  if (!value->finite) {
    put_not_finite(out, how, sign, is_zero(magnitude));
    return;
  }
  if (lower_case(how->letter) == 'a') {
    put_hexadecimal(out, how, sign, value);
    return;
  }
  /* A long double that was made from a double or an integer has few enough bits for the quick way. */
  int excess = magnitude->high == 0 ? 0 : 64 - __builtin_clzll(magnitude->high);
  if (excess > 0 && magnitude->low << (64 - excess) == 0) {
    uint64_t bits = magnitude->high << (64 - excess) | magnitude->low >> excess;
    *magnitude = (struct binary){0, bits, magnitude->exponent + excess};
  }
  struct rounding where = rounding_for(how);
  char room[INTEGER_ROOM];
  struct decimal number;
  if (magnitude->high == 0 && __wrun_round_quickly(magnitude, where, room, &number))
    put_decimal(out, how, sign, &number, where);
  else
    put_exactly(out, how, sign, magnitude, where);
}

/* Takes apart the top word of a number: its sign, its exponent, and the first of its `fraction_bits`.
 * It leaves that word's share of the significand in `*top`. */
TEXT_INLINE struct unpacked unpack(uint64_t *top, int exponent_bits, int fraction_bits) {
  uint64_t leading_one = 1ull << (63 - exponent_bits);
  int all_ones = (1 << exponent_bits) - 1;
  int biased = (int)(*top / leading_one) & all_ones;
  struct unpacked value = {.fraction_bits = fraction_bits, .negative = *top >> 63, .finite = biased != all_ones};
  *top &= leading_one - 1;
  if (biased == 0)
    biased = 1;
  else if (value.finite)
    *top |= leading_one;
  value.magnitude.exponent = biased - all_ones / 2 - fraction_bits;
  return value;
}

void __wrun_format_double(struct output *out, const struct conversion *how, double value) {
  uint64_t word;
  __builtin_memcpy(&word, &value, sizeof word);
  struct unpacked unpacked = unpack(&word, 11, 52);
  unpacked.magnitude.low = word;
  put_float(out, how, &unpacked);
}

void __wrun_format_long_double(struct output *out, const struct conversion *how, long double value) {
  uint64_t words[2];
  __builtin_memcpy(words, &value, sizeof words);
  struct unpacked unpacked = unpack(&words[1], 15, 112);
  unpacked.magnitude.high = words[1];
  unpacked.magnitude.low = words[0];
  put_float(out, how, &unpacked);
}
