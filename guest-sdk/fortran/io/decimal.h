/* The decimal digits of a real of kind 4, 8 or 16. */
#pragma once
#include "../../c/text/digits.h"
#include "io.h"

/* A real, taken apart. */
struct real {
  struct binary magnitude; /* of a NaN, not zero; of an infinity, zero */
  bool negative;
  bool finite;
};

static inline bool is_zero(const struct binary *number) { return number->high == 0 && number->low == 0; }

/* A digit by its index, which may lie outside the significant ones. */
static inline char digit_at(const struct decimal *d, int index) {
  return index >= 0 && index < d->count ? d->digits[index] : '0';
}

void wrun_io_unpack_real(struct real *x, const struct item *item);

/* These give a finite number's digits, which last until the next call of either. */
void wrun_io_exact_digits(struct decimal *d, const struct real *x);
void wrun_io_round(struct decimal *d, const struct real *x, struct rounding where, int mode);
