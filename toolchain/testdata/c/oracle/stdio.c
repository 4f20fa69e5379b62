/* Prints what printf, scanf, strtod and strtol make of seeded input. The argument is the number of rounds. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <wchar.h>

#include "draw.h"

#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-security"

/* Starts a directive with random flags, width and precision. */
static void draw_directive(char *format, const char *length, char letter) {
  format += sprintf(format, "[%%");
  for (int i = below(4); i > 0; i--)
    format += sprintf(format, "%c", "-+ #0'"[below(6)]);
  if (below(2))
    format += sprintf(format, "%d", 1 + below(below(50) ? 30 : 700));
  if (below(3))
    format += sprintf(format, ".%d", below(below(20) ? 22 : 1100));
  sprintf(format, "%s%c]", length, letter);
}

/* Hides a format from the compiler, which would otherwise work out some results by itself. */
static const char *hidden(const char *format) {
  const char *volatile copy = format;
  return copy;
}

#define SHOW(format, ...) printf(" %s %d\n", format, printf(hidden(format), ##__VA_ARGS__))

static void print_seeded(void) {
  static const char *const narrow[] = {"", "h", "hh"};
  static const char *const wide[] = {"l", "ll", "z", "j", "t", "L", "q"};
  static const char *const strings[] = {"", "a", "a longer string", NULL};
  char format[64];

  draw_directive(format, "", "ffeeggFEGaA"[below(11)]);
  double value = draw_double();
  /* When rounding takes %#g up to the next power of ten, glibc drops zeros that the standard keeps. */
  if (!(strchr(format, '#') && strpbrk(format, "gG") && fabs(value) > 9))
    SHOW(format, value);

  /* Such a sum is exact in the long double of x86-64 too. */
  draw_directive(format, "L", "feg"[below(3)]);
  long double sum = (long double)draw();
  sum = ldexpl(sum, below(100) ? below(200) - 150 : below(32000) - 16000);
  if (!strchr(format, '#'))
    SHOW(format, sum);

  uint64_t integer = draw_integer();
  char letter = "ddiuoxX"[below(7)];
  draw_directive(format, ONE_OF(narrow), letter);
  SHOW(format, (int)integer);
  draw_directive(format, ONE_OF(wide), letter);
  SHOW(format, integer);

  letter = "spcy%"[below(5)];
  draw_directive(format, "", letter);
  const char *string = ONE_OF(strings);
  SHOW(format, letter == 's' ? (uint64_t)string : letter == 'c' ? 'c' : integer);

  char cut[32];
  memset(cut, '#', sizeof cut);
  int length = snprintf(cut, below(24), hidden("%d %g"), (int)integer, value);
  printf("%d %.31s %c\n", length, cut, cut[24]);
}

static void print_fixed(void) {
  int count = 0;
  short short_count = 0;
  SHOW("%2$s %1$d %2$.2s %4$*3$.*3$f %5$Lg", 7, "seven", 4, 2.5, 1.25L);
  SHOW("%11$d %10$d %9$d %8$d %7$d %6$d %5$d %4$d %3$d %2$g %1$d", 1, 2.0, 3, 4, 5, 6, 7, 8, 9, 10, 11);
  SHOW("%*d|%-*d|%.*f|%.*s|", -4, 1, 3, 2, -1, 0.5, 2, "abc");
  SHOW("abc%n%600d%hn", &count, 1, &short_count);
  SHOW("%d %d", count, short_count);
  SHOW("%ls|%5.2ls|%-3lc|%S|%C|%ls", L"wide", L"wide", L'w', L"S", L'C', NULL);
  SHOW("%ls", L"\x100");
  errno = ENOENT;
  SHOW("%m|%10.5m");
  SHOW("100%");
  SHOW("%9999999999d", 1);
  SHOW("%d", snprintf(NULL, 0, hidden("%.1000000f"), 1.0));
  char appended[32] = "start";
  sprintf(appended, hidden("%s and %d"), hidden(appended), 2);
  puts(appended);
}

static void convert_seeded(void) {
  static const int bases[] = {0, 10, 10, 16, 8, 2, 36};
  char text[NUMBER_ROOM] = "";
  char *end;
  draw_number(text);
  printf("'%s'", text);
  errno = 0;
  double value = strtod(text, &end);
  printf(" %a %d %d", value, (int)(end - text), errno);
  errno = 0;
  value = strtof(text, &end);
  printf(" %a %d %d", value, (int)(end - text), errno);
  int base = ONE_OF(bases);
  errno = 0;
  long integer = strtol(text, &end, base);
  printf(" %ld %d %d", integer, (int)(end - text), errno);
  errno = 0;
  integer = (long)strtoul(text, &end, base);
  printf(" %lu %d %d\n", integer, (int)(end - text), errno);
}

/* Converts the exact middle of two neighbouring doubles, and the numbers just beside it. */
static void convert_tie(void) {
  char text[1200];
  double low = fabs(draw_double());
  if (!isfinite(low * 2))
    return;
  long double middle = ((long double)low + nextafter(low, INFINITY)) / 2;
  sprintf(text, "%.*Le", below(2) ? 1100 : 16 + below(30), middle);
  printf("%a\n", strtod(text, NULL));
}

static void scan_seeded(void) {
  static const char *const directives[] = {"%d",  "%i",   "%u",  "%lx", "%lo",  "%hd", "%hhi",   "%lld",     "%Ld",
                                           "%3d", "%2li", "%f",  "%lf", "%lg",  "%le", "%4lf",   "%*d",      "%*f",
                                           "%7s", "%c",   " %c", "%3c", "%*s",  "%p",  "%7[0-9]", "%7[^.e-]", ",",
                                           " ",   ".",    "%%",  "%n",  "%2lf", "%1i", "%7[]1-]"};
  char text[3 * NUMBER_ROOM] = "";
  char format[64] = "";
  for (int i = below(3); i > 0; i--) {
    draw_number(text);
    strcat(text, below(4) ? " " : "");
  }
  for (int i = below(3); i >= 0; i--)
    strcat(format, ONE_OF(directives));
  uint64_t got[3] = {0};
  int count = sscanf(text, format, &got[0], &got[1], &got[2]);
  printf("'%s' '%s' %d %lx %lx %lx", text, format, count, got[0], got[1], got[2]);

  /* A stream also shows how much was taken. */
  strcat(text, "$");
  FILE *file = fmemopen(text, strlen(text), "r");
  if (below(2))
    setvbuf(file, NULL, _IONBF, 0);
  count = fscanf(file, format, &got[0], &got[1], &got[2]);
  printf(" %d %d\n", count, getc(file));
  fclose(file);
}

static void scan_fixed(void) {
  char *word = NULL;
  wchar_t wide[8];
  int first = 0;
  int second = 0;
  long double real = 0;
  void *pointer = &first;
  int count = sscanf("a-word-that-is-longer-than-the-first-allocation wide 2.5 (nil)", hidden("%ms %ls %Lf %p"), &word, wide,
                     &real, &pointer);
  printf("%d %s %ls %Lg %p\n", count, word, wide, real, pointer);
  count = sscanf("1 2", hidden("%2$d %1$d"), &first, &second);
  printf("%d %d %d\n", count, first, second);
}

/* A long double of 113 bits, which x86-64 has under another name. */
static void print_quadruple(void) {
  char format[16];
  char text[128];
  uint64_t words[2];
  words[0] = draw();
  words[1] = draw();
  if (below(50))
    words[1] = words[1] >> 16 | (uint64_t)(16383 - 100 + below(200)) << 48;
  int precision = below(45);
  char letter = "ega"[below(3)];
#ifdef __x86_64__
  _Float128 value;
  memcpy(&value, words, sizeof value);
  sprintf(format, "%%.%d%c", precision, letter);
  strfromf128(text, sizeof text, format, value);
#else
  long double value;
  memcpy(&value, words, sizeof value);
  sprintf(format, "%%.%dL%c", precision, letter);
  sprintf(text, format, value);
#endif
  puts(text);
}

int main(int argc, char **argv) {
  print_fixed();
  scan_fixed();
  for (int round = argc > 1 ? atoi(argv[1]) : 3000; round > 0; round--) {
    print_seeded();
    print_quadruple();
    convert_seeded();
    convert_tie();
    scan_seeded();
  }
}
