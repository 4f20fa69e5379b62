/* Corrects formats and datatypes to the widths of the integers they describe. See widths/widths.h. */
#include <mpi.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../widths/widths.h"

/* A conversion's letters for the length, and the width of the argument that it takes. */
struct length {
  const char *start, *end;
  unsigned width;
};

/* Finds the next integer conversion that disagrees with its argument, and drops the arguments' widths up to it. */
static int next_misfit(const char *at, unsigned *widths, int scans, struct length *found) {
  while (*widths && (at = strchr(at, '%'))) {
    int takes = 1;
    for (at++; *at && strchr("-+ #'.0123456789*m", *at); at++)
      if (*at == '*' && scans) takes = 0;
      else if (*at == '*') *widths >>= 2;
    const char *start = at, *end = at + strspn(at, "hljztL");
    if (*end == '\0' || *end == '$') return 0;
    at = end + 1;
    if (*end == '[' && !(*at && (at = strchr(at + (at[0] == '^' && at[1]) + 1, ']')))) return 0;
    if (*end == '%' || !takes) continue;
    *found = (struct length){start, end, *widths & 3};
    *widths >>= 2;
    int wide = *start == 'j' || *start == 'L' || strncmp(start, "ll", 2) == 0;
    if (strchr("diouxX", *end) && *start != 'h' && found->width == (wide ? WRUN_NARROW : WRUN_WIDE)) return 1;
  }
  return 0;
}

static int compare_text(const void *a, const void *b) { return strcmp(a, b); }

/* The call's other arguments may print too before it uses the format, so each distinct one is kept for good. */
static const char *kept(char *text) {
  static void *all;
  char **entry = tsearch(text, &all, compare_text);
  if (!entry || *entry == text) return text;
  free(text);
  return *entry;
}

const char *wrun_fit_format(const char *format, unsigned widths, int scans) {
  struct length misfit;
  if (!next_misfit(format, &widths, scans, &misfit)) return format;
  char *fitted = malloc(2 * strlen(format) + 1), *end = fitted;
  if (!fitted) abort();
  do {
    end = stpcpy(stpncpy(end, format, misfit.start - format), misfit.width == WRUN_WIDE ? "ll" : "l");
    format = misfit.end;
  } while (next_misfit(format, &widths, scans, &misfit));
  strcpy(end, format);
  return kept(fitted);
}

/* The datatypes that are 8 bytes on 64-bit Linux. */
static struct integer {
  MPI_Datatype type, other_width;
  unsigned width;
  const char *name;
  int counted, received_otherwise;
} integers[] = {
#define INTEGER(handle, bytes, other) {.type = handle, .other_width = other, .width = bytes, .name = #handle}
    INTEGER(MPI_LONG, WRUN_NARROW, MPI_LONG_LONG), INTEGER(MPI_UNSIGNED_LONG, WRUN_NARROW, MPI_UNSIGNED_LONG_LONG),
    INTEGER(MPI_LONG_LONG, WRUN_WIDE, MPI_LONG),   INTEGER(MPI_UNSIGNED_LONG_LONG, WRUN_WIDE, MPI_UNSIGNED_LONG),
    INTEGER(MPI_INT64_T, WRUN_WIDE, MPI_LONG),     INTEGER(MPI_UINT64_T, WRUN_WIDE, MPI_UNSIGNED_LONG),
};

static _Noreturn void wrun_refuse_datatype(const struct integer *i) {
  fprintf(stderr,
          "%s is given for integers of another size: here long and size_t have 4 bytes, and long long and int64_t have 8. "
          "Declare the variables as int64_t, and give MPI_INT64_T\n",
          i->name);
  abort();
}

MPI_Datatype wrun_fit_datatype(MPI_Datatype type, unsigned widths, int use) {
  for (struct integer *i = integers; i < integers + sizeof integers / sizeof *i; i++) {
    if (i->type != type || widths == i->width) continue;
    /* MPI_Get_count has no buffer to go by, so it would count a corrected message in the wrong unit. */
    i->counted |= use == WRUN_COUNTED, i->received_otherwise |= use == WRUN_RECEIVED;
    if (use == WRUN_STORED || widths == (WRUN_NARROW | WRUN_WIDE) || (i->counted && i->received_otherwise)) wrun_refuse_datatype(i);
    return use == WRUN_COUNTED ? type : i->other_width;
  }
  return type;
}
