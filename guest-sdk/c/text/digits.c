/* Correctly rounded decimal digits of a floating-point number, by integer arithmetic alone. */
#include "digits.h"
#include "scale.h"

enum { MOST_QUICK_DIGITS = 19 };

static const struct decimal zero = {.count = 0, .point = 1};

/* Rounds number * 10^power to an integer, if 128 bits are enough for that. */
static bool round_to_integer(const struct binary *number, int64_t power, uint64_t *result) {
  if (power < LEAST_POWER || power > GREATEST_POWER)
    return false;
  struct scaled scaled = scale(number->low, (int)power);
  int fraction_bits = -(scaled.exponent + number->exponent);
  if (fraction_bits > 65) {
    *result = 0;
    return true;
  }
  return fraction_bits >= 0 && fraction_bits < 64 && round_scaled(scaled, fraction_bits, result);
}

bool __wrun_round_quickly(const struct binary *number, struct rounding where, char *room, struct decimal *result) {
  uint64_t integer = 0;
  int64_t power = where.digits;
  if (number->low == 0) {
    *result = zero;
    return true;
  }
  if (where.significant) {
    if (where.digits > MOST_QUICK_DIGITS)
      return false;
    /* 78913 / 2^18 is log10(2). This gives the number's decimal exponent, or one less. */
    int64_t top_bit = number->exponent + 63 - __builtin_clzll(number->low);
    power = where.digits - 1 - (top_bit * 78913 >> 18);
  }
  if (!round_to_integer(number, power, &integer))
    return false;
  if (where.significant && integer > __wrun_powers_of_five[where.digits] << where.digits) {
    power--;
    if (!round_to_integer(number, power, &integer))
      return false;
  }
  if (integer == 0) {
    *result = zero;
    return true;
  }
  char *end = room + INTEGER_ROOM;
  result->digits = write_decimal(end, integer);
  result->count = (int)(end - result->digits);
  result->point = result->count - (int)power;
  /* Rounding up to a power of ten makes one digit too many, which is a zero. */
  if (where.significant && result->count > where.digits)
    result->count--;
  return true;
}

/* An integer of any size, in base GROUP with the least significant group first. */
struct big {
  uint32_t *groups;
  int count;
};

enum { MOST_DOUBLINGS = 36, MOST_FIVES = 15 }; /* in a factor whose product with a group fits in 64 bits */

static void multiply_add(struct big *big, uint64_t factor, uint64_t term) {
  uint64_t carry = term;
  for (int i = 0; i < big->count; i++) {
    uint64_t product = big->groups[i] * factor + carry;
    carry = product / GROUP;
    big->groups[i] = (uint32_t)(product - carry * GROUP);
  }
  for (; carry > 0; carry /= GROUP) {
    big->groups[big->count] = (uint32_t)(carry % GROUP);
    big->count++;
  }
}

static int least(int a, int b) { return a < b ? a : b; }

/* Finds every digit of a number. Halving is multiplying by 5 and moving the point, so there are finitely many. */
static struct decimal expand(const struct binary *number, char *room) {
  uint32_t groups[exact_room(number) / 8];
  struct big big = {groups, 0};
  multiply_add(&big, 1, number->high);
  multiply_add(&big, 1ull << 32, number->low >> 32);
  multiply_add(&big, 1ull << 32, (uint32_t)number->low);
  for (int left = number->exponent; left > 0; left -= MOST_DOUBLINGS)
    multiply_add(&big, 1ull << least(left, MOST_DOUBLINGS), 0);
  for (int left = -number->exponent; left > 0; left -= MOST_FIVES)
    multiply_add(&big, __wrun_powers_of_five[least(left, MOST_FIVES)], 0);

  int leading_zeros = 0;
  for (int i = 0; i < big.count; i++)
    leading_zeros = write_group(room + 8 * (big.count - 1 - i), groups[i]);
  int count = 8 * big.count - leading_zeros;
  return (struct decimal){room + leading_zeros, count, count + least(number->exponent, 0)};
}

/* Reports whether the digits after the first `kept` are over a half, or are a half and follow an odd digit. */
static bool rounds_up(const struct decimal *number, int kept) {
  if (number->digits[kept] != '5')
    return number->digits[kept] > '5';
  for (int i = kept + 1; i < number->count; i++)
    if (number->digits[i] != '0')
      return true;
  return kept > 0 && (number->digits[kept - 1] & 1);
}

void __wrun_round_exactly(const struct binary *number, struct rounding where, char *room, struct decimal *result) {
  *result = expand(number, room);
  int64_t kept = where.significant ? where.digits : result->point + where.digits;
  if (kept >= result->count)
    return;
  if (kept < 0 || !rounds_up(result, (int)kept)) {
    result->count = (int)kept;
    if (kept <= 0)
      *result = zero;
    return;
  }
  while (kept > 0 && result->digits[kept - 1] == '9')
    kept--;
  if (kept > 0) {
    result->digits[kept - 1]++;
    result->count = (int)kept;
  } else {
    result->digits[0] = '1';
    result->count = 1;
    result->point++;
  }
}
