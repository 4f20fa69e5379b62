/* Seeded choices, the same in every build. Each call of these is a statement's only one, as compilers differ in the
 * order in which they evaluate arguments. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t seed = 1;

static inline uint64_t draw(void) {
  seed += 0x9e3779b97f4a7c15;
  uint64_t bits = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static inline int below(int limit) { return (int)(draw() % (uint64_t)limit); }

#define ONE_OF(array) ((array)[below(sizeof(array) / sizeof *(array))])

/* Every length is as likely as any other, and so are the ends of each type's range. */
static inline uint64_t draw_integer(void) {
  uint64_t bits = below(8) ? draw() : UINT64_MAX;
  bits >>= below(64);
  bits += (uint64_t)below(2);
  return below(3) ? bits : -bits;
}

static inline double draw_double(void) {
  static const double special[] = {0, 1, 0.5, 9.5, 0.05, 999999.5, 1e15, 1e22, 1e23, 1e-4, 1e-5, 5e-324,
                                   2.2250738585072014e-308, 1.7976931348623157e308, INFINITY, NAN};
  uint64_t bits = draw();
  double value;
  switch (below(6)) {
  case 0:
    value = ONE_OF(special);
    break;
  case 1: /* any at all */
    memcpy(&value, &bits, sizeof value);
    break;
  case 2: /* few bits, which make ties */
    value = ldexp((double)(bits % 4096), below(40) - 24);
    break;
  case 3: /* few digits, which come close to ties */
    value = (double)(bits % 200000);
    for (int i = below(9); i > 0; i--)
      value /= 10;
    break;
  case 4: /* just under a power of ten */
    value = 1;
    for (int i = below(23); i > 0; i--)
      value *= 10;
    value *= 1 - ldexp(1, -below(54));
    break;
  default:
    value = ldexp((double)(bits >> 11), below(130) - 110);
  }
  return copysign(value, below(4) ? 1 : -1);
}

/* Appends text that is a number, or is nearly one. */
static inline void draw_number(char *text) {
  static const char *const pieces[] = {"-",  "+",   ".",  "e",  "E+", "e-", "0",   "0x", "1", "7", "9",        "00",
                                       "25", "308", "45", "ff", "p",  "x",  "inf", "nan", " ", ",", "INFINITY", "38"};
  static const char *const formats[] = {"%.*e", "%.*g", "%.*f", "%.*a"};
  static const char *const integer_formats[] = {"%ld", "%lu", "%#lx", "%#lo", "%lu0"};
  text += strlen(text);
  int kind = below(4);
  if (kind == 0) {
    for (int i = below(5); i >= 0; i--)
      strcat(text, ONE_OF(pieces));
  } else if (kind == 1) {
    const char *format = ONE_OF(integer_formats);
    sprintf(text, format, draw_integer());
  } else {
    const char *format = ONE_OF(formats);
    int precision = below(below(8) ? 20 : 60);
    sprintf(text, format, precision, draw_double());
  }
}

enum { NUMBER_ROOM = 400 };
