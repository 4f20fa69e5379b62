/* The intrinsics for one kind of real. real.c includes this once for each. */
#define ENTRY(name, tail) ENTRY_FOR(name, KIND, tail)

int64_t ENTRY(Exponent, _8)(real x) {
  if (!isfinite(x))
    return INT64_MAX;
  int exponent;
  MATH(frexp)(x, &exponent);
  return exponent;
}

int32_t ENTRY(Exponent, _4)(real x) { return isfinite(x) ? ENTRY(Exponent, _8)(x) : INT32_MAX; }

real ENTRY(Fraction, )(real x) {
  int exponent;
  return isfinite(x) ? MATH(frexp)(x, &exponent) : NAN;
}

real ENTRY(Scale, )(real x, int64_t exponent) { return MATH(scalbn)(x, clamp_exponent(exponent)); }

real ENTRY(SetExponent, )(real x, int64_t exponent) { return ENTRY(Scale, )(ENTRY(Fraction, )(x), exponent); }

real ENTRY(RRSpacing, )(real x) { return ENTRY(SetExponent, )(MATH(fabs)(x), MODEL(MANT_DIG)); }

real ENTRY(Spacing, )(real x) {
  if (!isfinite(x))
    return NAN;
  real spacing = MATH(scalbn)(1, ENTRY(Exponent, _4)(x) - MODEL(MANT_DIG));
  return x == 0 || spacing < MODEL(MIN) ? MODEL(MIN) : spacing;
}

/* A zero P gives a NaN, as in gfortran. */
real ENTRY(ModReal, )(real a, real p, UNUSED_SOURCE) { return MATH(fmod)(a, p); }

real ENTRY(ModuloReal, )(real a, real p, UNUSED_SOURCE) {
  real remainder = MATH(fmod)(a, p);
  if (remainder == 0)
    return MATH(copysign)(0, p);
  return (a < 0) == (p < 0) ? remainder : remainder + p;
}

/* A real to an integer power, by squaring. */
real ENTRY(FPow, k)(real base, int64_t exponent) {
  real result = 1;
  for (uint64_t bits = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; bits; bits /= 2) {
    if (bits % 2)
      result *= base;
    base *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

real ENTRY(FPow, i)(real base, int32_t exponent) { return ENTRY(FPow, k)(base, exponent); }

#undef ENTRY
#undef KIND
#undef real
#undef MATH
#undef MODEL
