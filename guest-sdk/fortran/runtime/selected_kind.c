/* SELECTED_INT_KIND and its kin, for arguments that are not constants. Each argument comes with its kind. */
#include <strings.h>

#include "arrays.h"
#include "character.h"

int RUNTIME(SelectedIntKind)(UNUSED_SOURCE, const void *range, int range_kind) {
  static const int ranges[] = {2, 4, 9, 18, 38};
  for (int i = 0; i < 5; i++)
    if (load_integer(range, range_kind) <= ranges[i])
      return 1 << i;
  return -1;
}

int RUNTIME(SelectedLogicalKind)(UNUSED_SOURCE, const void *bits, int bits_kind) {
  for (int kind = 1; kind <= 8; kind *= 2)
    if (load_integer(bits, bits_kind) <= 8 * kind)
      return kind;
  return -1;
}

int RUNTIME(SelectedRealKind)(UNUSED_SOURCE, const void *precision, int precision_kind, const void *range,
                              int range_kind, const void *radix, int radix_kind) {
  static const struct {
    int kind, precision, range;
  } reals[] = {{4, 6, 37}, {8, 15, 307}};
  enum { NO_PRECISION = -1, NO_RANGE = -2, NO_RADIX = -5 };

  if (radix && load_integer(radix, radix_kind) != 2)
    return NO_RADIX;
  int lack = 0;
  for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
    lack = 0;
    if (precision && load_integer(precision, precision_kind) > reals[i].precision)
      lack += NO_PRECISION;
    if (range && load_integer(range, range_kind) > reals[i].range)
      lack += NO_RANGE;
    if (lack == 0)
      return reals[i].kind;
  }
  return lack;
}

int RUNTIME(SelectedCharKind)(UNUSED_SOURCE, const char *name, size_t length) {
  static const struct {
    const char *name;
    int kind;
  } sets[] = {{"default", 1}, {"ascii", 1}, {"ucs-2", 2}, {"iso_10646", 4}, {"ucs-4", 4}};

  length = wrun_f_trimmed_length(name, length);
  for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
    if (length == strlen(sets[i].name) && strncasecmp(name, sets[i].name, length) == 0)
      return sets[i].kind;
  return -1;
}
