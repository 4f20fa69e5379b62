/* Writes reals. */
#include "decimal.h"

/* A width of 0 is as narrow as can be. This one is too, but keeps the zero before the point. */
enum { NARROW_WITH_ZERO = -1 };

/* How a number is set out: sign, `before` digits, point, `after` digits, exponent, blanks. */
struct layout {
  int width;
  int before; /* if negative, so many zeros follow the point */
  int after;
  char letter;         /* of the exponent, or 0 */
  int exponent;        /* its value */
  int exponent_digits; /* 0 if there is no exponent */
  int blanks;
};

/* Writes `count` digits from index `first` on, with zeros where the number has none. */
static char *put_digits(char *to, const struct decimal *d, int first, int count) {
  int zeros = first >= 0 ? 0 : -first < count ? -first : count;
  int available = d->count - (first + zeros);
  int copied = available < 0 ? 0 : available < count - zeros ? available : count - zeros;
  if (zeros > 0)
    fill_bytes(to, '0', zeros);
  if (copied > 0)
    copy_bytes(to + zeros, d->digits + first + zeros, copied);
  if (zeros + copied < count)
    fill_bytes(to + zeros + copied, '0', count - zeros - copied);
  return to + count;
}

static char *put_char(char *to, char c) {
  *to = c;
  return to + 1;
}

static char *put_exponent(char *to, const struct layout *l) {
  if (l->letter)
    to = put_char(to, l->letter);
  to = put_char(to, l->exponent < 0 ? '-' : '+');
  unsigned rest = abs(l->exponent);
  for (int i = l->exponent_digits - 1; i >= 0; i--) {
    to[i] = '0' + rest % 10;
    rest /= 10;
  }
  return to + l->exponent_digits;
}

static void lay_out(struct buffer *out, const struct modes *modes, bool negative, const struct decimal *d,
                    const struct layout *l) {
  bool has_sign = negative || modes->sign == SIGN_PLUS;
  int whole = l->before > 0 ? l->before : 0;
  size_t length = (size_t)has_sign + whole + 1 + l->after + l->blanks;
  if (l->exponent_digits > 0)
    length += (l->letter != 0) + 1 + l->exponent_digits;
  bool has_zero = whole == 0 && (l->after == 0 || l->width == NARROW_WITH_ZERO || length < (size_t)l->width);
  char *to = wrun_io_justify(out, length + has_zero, l->width);
  if (!to)
    return;
  if (has_sign)
    to = put_char(to, negative ? '-' : '+');
  if (has_zero)
    to = put_char(to, '0');
  to = put_digits(to, d, 0, whole);
  to = put_char(to, decimal_symbol(modes));
  to = put_digits(to, d, l->before, l->after);
  if (l->exponent_digits > 0)
    to = put_exponent(to, l);
  fill_bytes(to, ' ', l->blanks);
}

static void fixed(struct buffer *out, const struct modes *modes, const struct edit *e, const struct real *x) {
  struct decimal d;
  wrun_io_round(&d, x, (struct rounding){false, (int64_t)e->digits + modes->scale}, modes->round);
  struct layout l = {.width = e->width, .before = d.count ? d.point + modes->scale : 0, .after = e->digits};
  lay_out(out, modes, x->negative, &d, &l);
}

static void round_significant(struct decimal *d, const struct real *x, int64_t count, const struct modes *modes) {
  wrun_io_round(d, x, (struct rounding){true, count}, modes->round);
}

/* How many digits before the point make the exponent a multiple of three. */
static int engineering_digits(const struct decimal *d) { return ((d->point - 1) % 3 + 3) % 3 + 1; }

/* Adds the exponent to a layout. Returns false if it has too many digits. */
static bool fit_exponent(struct layout *l, const struct edit *e, int exponent) {
  int length = 1;
  for (int rest = abs(exponent); rest >= 10; rest /= 10)
    length++;
  l->letter = e->code == EDIT_D ? 'D' : 'E';
  l->exponent = exponent;
  if (e->exponent > 0) {
    l->exponent_digits = e->exponent;
  } else if (e->exponent == 0 || e->width == 0) {
    /* gfortran leaves a zero exponent out of the narrowest form. */
    l->exponent_digits = exponent == 0 && e->width == 0 ? 0 : length;
  } else if (length <= 2) {
    l->exponent_digits = 2;
  } else {
    l->exponent_digits = 3;
    l->letter = 0;
  }
  return length <= l->exponent_digits || exponent == 0;
}

/* Returns false if the scale factor leaves no digits. */
static bool exponential(struct buffer *out, const struct modes *modes, const struct edit *e, const struct real *x) {
  struct layout l = {.width = e->width ? e->width : NARROW_WITH_ZERO, .before = 1, .after = e->digits};
  struct decimal d;
  if (e->code == EDIT_EN) {
    round_significant(&d, x, (int64_t)e->digits + 3, modes);
    l.before = engineering_digits(&d);
  } else if (e->code != EDIT_ES) {
    if (modes->scale <= -e->digits || modes->scale - 1 > e->digits)
      return false;
    l.before = modes->scale;
    if (l.before > 0)
      l.after -= l.before - 1;
  }
  round_significant(&d, x, (int64_t)l.before + l.after, modes);
  if (e->code == EDIT_EN)
    l.before = engineering_digits(&d);
  if (fit_exponent(&l, e, d.count ? d.point - l.before : 0))
    lay_out(out, modes, x->negative, &d, &l);
  else
    append_copies(out, '*', e->width ? e->width : 1);
  return true;
}

/* G editing is F editing, with blanks for the exponent, if the digits asked for reach the point. */
static bool fixed_if_near_one(struct buffer *out, const struct modes *modes, const struct edit *e, const struct real *x,
                              struct decimal *d) {
  if (e->digits == 0)
    return false;
  round_significant(d, x, e->digits, modes);
  if (d->point < 0 || d->point > e->digits)
    return false;
  struct layout l = {.width = NARROW_WITH_ZERO, .before = d->count ? d->point : 0, .after = e->digits - d->point};
  if (e->width > 0) {
    l.width = e->width;
    l.blanks = e->exponent > 0 ? e->exponent + 2 : 4;
  }
  lay_out(out, modes, x->negative, d, &l);
  return true;
}

static void not_finite(struct buffer *out, const struct modes *modes, const struct real *x, int width) {
  bool infinite = is_zero(&x->magnitude);
  bool has_sign = infinite && (x->negative || (modes->sign == SIGN_PLUS && width != 3));
  const char *name = "NaN";
  if (infinite)
    name = width >= 8 + has_sign ? "Infinity" : "Inf";
  char *to = wrun_io_justify(out, has_sign + strlen(name), width);
  if (to && has_sign)
    to = put_char(to, x->negative ? '-' : '+');
  if (to)
    memcpy(to, name, strlen(name));
}

/* With these, every value reads back as itself. */
static const struct edit *full_precision(int kind) {
  static const struct edit edits[] = {
      {.code = EDIT_G, .width = 16, .digits = 9, .exponent = 2},
      {.code = EDIT_G, .width = 25, .digits = 17, .exponent = 3},
      {.code = EDIT_G, .width = 45, .digits = 36, .exponent = 4},
  };
  return &edits[kind / 8];
}

int wrun_io_list_real_width(int kind) { return full_precision(kind)->width; }

/* Returns false if the scale factor is out of range. */
bool wrun_io_edit_real(struct buffer *out, const struct modes *modes, const struct edit *e, const struct item *item) {
  struct real x;
  wrun_io_unpack_real(&x, item);
  if (!x.finite) {
    not_finite(out, modes, &x, e->width);
    return true;
  }
  if (e->code == EDIT_F) {
    fixed(out, modes, e, &x);
    return true;
  }
  struct edit g0;
  if (e->digits == ABSENT) {
    g0 = *e;
    g0.digits = full_precision(item->kind)->digits;
    /* A scale factor moves the point, and adds no digit. */
    struct decimal d;
    if (fixed_if_near_one(out, modes, &g0, &x, &d))
      return true;
    g0.digits -= modes->scale > 0;
    return exponential(out, modes, &g0, &x);
  }
  struct decimal d;
  return (e->code == EDIT_G && fixed_if_near_one(out, modes, e, &x, &d)) || exponential(out, modes, e, &x);
}

/* The parts of a complex are not padded, and have one more digit before an exponent. */
void wrun_io_list_real(struct buffer *out, const struct modes *modes, const struct item *item, bool padded) {
  struct edit e = *full_precision(item->kind);
  if (!padded)
    e.width = 0;
  struct real x;
  struct decimal d;
  wrun_io_unpack_real(&x, item);
  if (!x.finite) {
    not_finite(out, modes, &x, e.width);
  } else if (!fixed_if_near_one(out, modes, &e, &x, &d)) {
    e.code = EDIT_ES;
    e.digits -= padded;
    exponential(out, modes, &e, &x);
  }
}
