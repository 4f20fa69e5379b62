/* Rounds reals to decimal in each of Fortran's modes. printf's own routines make the digits. */
#include "decimal.h"

static struct buffer digits;

void wrun_io_unpack_real(struct real *x, const struct item *item) {
  /* `top` holds the sign, the exponent, and the first bits of the fraction. */
  uint64_t top = 0;
  uint64_t rest = 0;
  int exponent_bits = 11;
  int top_bits = 52;
  if (item->kind == 4) {
    memcpy(&top, item->data, 4);
    exponent_bits = 8;
    top_bits = 23;
  } else if (item->kind == 8) {
    memcpy(&top, item->data, 8);
  } else {
    memcpy(&rest, item->data, 8);
    memcpy(&top, item->data + 8, 8);
    exponent_bits = 15;
    top_bits = 48;
  }
  int all_ones = (1 << exponent_bits) - 1;
  int biased = top >> top_bits & all_ones;
  x->negative = top >> (top_bits + exponent_bits);
  x->finite = biased != all_ones;
  top &= (UINT64_C(1) << top_bits) - 1;
  if (biased == 0)
    biased = 1;
  else if (x->finite)
    top |= UINT64_C(1) << top_bits;
  int exponent = biased - all_ones / 2 - top_bits;
  if (item->kind == 16)
    x->magnitude = (struct binary){top, rest, exponent - 64};
  else
    x->magnitude = (struct binary){0, top, exponent};
}

static void round_exactly(struct decimal *d, const struct real *x, struct rounding where) {
  digits.length = 0;
  if (is_zero(&x->magnitude))
    *d = (struct decimal){.point = 1};
  else
    __wrun_round_exactly(&x->magnitude, where, extend(&digits, exact_room(&x->magnitude)), d);
}

/* The last digit is not 0. */
void wrun_io_exact_digits(struct decimal *d, const struct real *x) {
  round_exactly(d, x, (struct rounding){.significant = true, .digits = INT32_MAX});
  while (d->count > 0 && d->digits[d->count - 1] == '0')
    d->count--;
}

/* Keeps the first `kept` digits, which may be none or fewer, and adds one in the last place kept. */
static void round_away(struct decimal *d, int64_t kept) {
  d->count = kept > 0 ? kept : 0;
  while (d->count > 0 && d->digits[d->count - 1] == '9')
    d->count--;
  if (d->count > 0) {
    d->digits[d->count - 1]++;
    return;
  }
  d->digits[0] = '1';
  d->count = 1;
  d->point += kept < 0 ? 1 - kept : 1;
}

void wrun_io_round(struct decimal *d, const struct real *x, struct rounding where, int mode) {
  static char room[INTEGER_ROOM];
  if (mode <= ROUND_NEAREST) {
    if (x->magnitude.high != 0 || !__wrun_round_quickly(&x->magnitude, where, room, d))
      round_exactly(d, x, where);
    return;
  }
  wrun_io_exact_digits(d, x);
  int64_t kept = where.significant ? where.digits : d->point + where.digits;
  if (kept >= d->count || d->count == 0)
    return;
  bool away = mode == (x->negative ? ROUND_DOWN : ROUND_UP);
  if (mode == ROUND_COMPATIBLE)
    away = digit_at(d, kept) >= '5';
  if (away)
    round_away(d, kept);
  else if (kept > 0)
    d->count = kept;
  else
    *d = (struct decimal){.point = 1};
}
