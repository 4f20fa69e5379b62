/* Writes reals. Every binary fraction has a finite decimal expansion, so all
 * rounding is done on the exact digits. */
#include <math.h>

#include "io.h"

enum { MAX_DIGITS = 800, LIMB_DIGITS = 9, LIMB = 1000000000 };

/* The value is 0.digits times ten to the exponent. Zero has no digits, and the last is never 0. */
struct decimal {
  bool negative;
  int count, exponent;
  char digits[MAX_DIGITS];
};

static void trim(struct decimal *d) {
  while (d->count > 0 && d->digits[d->count - 1] == '0') d->count--;
}

static void expand(struct decimal *d, double x) {
  int power;
  uint64_t whole = ldexp(frexp(fabs(x), &power), 53);
  d->negative = signbit(x), d->count = d->exponent = 0;
  if (!whole) return;
  for (power -= 53; whole % 2 == 0; whole /= 2) power++;
  uint32_t limbs[MAX_DIGITS / LIMB_DIGITS] = {whole % LIMB, whole / LIMB};
  int used = 2;
  /* Halving is multiplying by five and moving the point. */
  for (int left = abs(power); left > 0;) {
    uint64_t factor = 1, carry = 0;
    for (; left > 0 && factor < LIMB / 5; left--) factor *= power < 0 ? 5 : 2;
    for (int i = 0; i < used; i++, carry /= LIMB) limbs[i] = (carry += limbs[i] * factor) % LIMB;
    if (carry) limbs[used++] = carry;
  }
  while (used-- > 0)
    for (uint32_t place = LIMB / 10; place > 0; place /= 10) {
      char digit = '0' + limbs[used] / place % 10;
      if (d->count > 0 || digit != '0') d->digits[d->count++] = digit;
    }
  d->exponent = d->count + (power < 0 ? power : 0);
  trim(d);
}

static char digit(const struct decimal *d, int i) { return i >= 0 && i < d->count ? d->digits[i] : '0'; }

static void round_to(struct decimal *d, int kept, char mode) {
  if (kept >= d->count || d->count == 0) return;
  char next = digit(d, kept);
  bool up = next > '5' || (next == '5' && (mode == 'c' || d->count > kept + 1 || digit(d, kept - 1) % 2));
  if (strchr("udz", mode)) up = mode == (d->negative ? 'd' : 'u');
  d->count = kept > 0 ? kept : 0;
  if (!up) return trim(d);
  while (d->count > 0 && d->digits[d->count - 1] == '9') d->count--;
  if (d->count > 0) {
    d->digits[d->count - 1]++;
  } else {
    d->exponent += 1 - (kept < 0 ? kept : 0);
    d->digits[d->count++] = '1';
  }
}

static void add(struct text *out, char c) { *wrun_f_extend(out, 1) = c; }

/* Writes the digits with a point after the first `before` of them, then the suffix. */
static void lay_out(struct text *out, struct modes modes, const struct decimal *d, int before, int after, const char *suffix, int width) {
  int start = out->length;
  if (d->negative || modes.sign == 'p') add(out, d->negative ? '-' : '+');
  int needed = out->length - start + 1 + after + strlen(suffix);
  if (before <= 0 && (after == 0 || width < 0 || needed < width)) add(out, '0');
  for (int i = 0; i < before; i++) add(out, digit(d, i));
  add(out, modes.decimal == 'c' ? ',' : '.');
  for (int i = 0; i < after; i++) add(out, digit(d, before + i));
  wrun_f_append(out, suffix, strlen(suffix));
  wrun_f_justify(out, start, width);
}

/* A negative width is as narrow as can be, but with a zero before the point. */
static void fixed(struct text *out, struct modes modes, struct decimal *d, int width, int after) {
  d->exponent += modes.scale;
  round_to(d, d->exponent + after, modes.round);
  lay_out(out, modes, d, d->count ? d->exponent : 0, after, "", width);
}

static int engineering_digits(const struct decimal *d) { return d->count ? ((d->exponent - 1) % 3 + 3) % 3 + 1 : 1; }

static void exponential(struct text *out, struct modes modes, struct decimal *d, struct edit e) {
  int before = e.variant == 'S' ? 1 : e.variant == 'N' ? engineering_digits(d) : modes.scale;
  int after = !e.variant && before > 0 ? e.digits - before + 1 : e.digits;
  if (after < 0 || before + after <= 0) {
    wrun_f_fail(wrun_f_statement, BAD_FORMAT, "The scale factor and the precision leave no digits, in the format %s", wrun_f_statement->format.text);
    return;
  }
  round_to(d, before + after, modes.round);
  if (e.variant == 'N') before = engineering_digits(d);
  int power = d->count ? d->exponent - before : 0, length = snprintf(NULL, 0, "%d", abs(power));
  int places = e.exponent > 0 ? e.exponent : e.exponent == 0 || e.width <= 0 ? length : length > 2 ? 3 : 2;
  bool lettered = e.exponent >= 0 || e.width <= 0 || length <= 2;
  if (length > places) return (void)memset(wrun_f_extend(out, e.width > 0 ? e.width : 1), '*', e.width > 0 ? e.width : 1);
  char *suffix = wrun_f_allocate(places + sizeof "E+");
  sprintf(suffix, "%s%c%0*d", !lettered ? "" : e.letter == 'D' ? "D" : "E", power < 0 ? '-' : '+', places, abs(power));
  lay_out(out, modes, d, !d->count && before > 1 ? 1 : before, after, suffix, e.width ? e.width : -1);
  free(suffix);
}

/* G editing is F editing, with blanks for the exponent, if the digits asked for reach the point. */
static bool fixed_if_near_one(struct text *out, struct modes modes, struct decimal d, struct edit e) {
  round_to(&d, e.digits, modes.round);
  int before = d.count ? d.exponent : 1, blanks = e.width <= 0 ? 0 : e.exponent > 0 ? e.exponent + 2 : 4;
  if (before < 0 || before > e.digits || e.digits == 0) return false;
  int start = out->length;
  modes.scale = 0;
  fixed(out, modes, &d, e.width > blanks ? e.width - blanks : -1, e.digits - before);
  memset(wrun_f_extend(out, blanks), out->data[start] == '*' ? '*' : ' ', blanks);
  wrun_f_justify(out, start, e.width);
  return true;
}

static void not_finite(struct text *out, struct modes modes, double x, int width) {
  int start = out->length;
  if (!isnan(x) && (x < 0 || modes.sign == 'p')) add(out, x < 0 ? '-' : '+');
  const char *name = isnan(x) ? "NaN" : width >= 8 + (out->length - start) ? "Infinity" : "Inf";
  wrun_f_append(out, name, strlen(name));
  wrun_f_justify(out, start, width);
}

/* With these, every value reads back as itself. */
static struct edit full_precision(struct item item) {
  return item.size == sizeof(float) ? (struct edit){'G', 0, 16, 9, 2} : (struct edit){'G', 0, 25, 17, 3};
}

void wrun_f_edit_real(struct text *out, struct modes modes, struct edit e, struct item item) {
  double x = wrun_f_real(item);
  if (!isfinite(x)) return not_finite(out, modes, x, e.width);
  struct decimal d;
  expand(&d, x);
  if (e.letter == 'G' && e.digits < 0) e.digits = full_precision(item).digits;
  if (e.letter == 'F')
    fixed(out, modes, &d, e.width, e.digits);
  else if (e.letter != 'G' || !fixed_if_near_one(out, modes, d, e))
    exponential(out, modes, &d, e);
}

/* The parts of a complex are not padded, and have one more digit before an exponent. */
void wrun_f_list_real(struct text *out, struct modes modes, struct item item, bool padded) {
  struct edit e = full_precision(item);
  double x = wrun_f_real(item);
  if (!padded) e.width = 0;
  if (!isfinite(x)) return not_finite(out, modes, x, e.width);
  struct decimal d;
  expand(&d, x);
  if (!fixed_if_near_one(out, modes, d, e)) exponential(out, modes, &d, (struct edit){'E', 'S', e.width, e.digits - padded, e.exponent});
}
