/* Loops of many shapes, recursion, function pointers and libc. Each prints a checksum. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int one = 1; /* keeps sizes unknown at compile time */
static unsigned seed = 1;
static unsigned next(void) { return (seed = seed * 1664525 + 1013904223) >> 8; }

static double stencil(int n) {
  double *a = calloc(n * n, sizeof *a), *b = calloc(n * n, sizeof *b), sum = 0;
  for (int i = 0; i < n * n; i++) a[i] = next() % 100;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i * n + j] = a[i * n + j - 1] + a[i * n + j + 1] - a[(i - 1) * n + j] + a[(i + 1) * n + j];
  for (int j = 0; j < n; j++)
    for (int i = n - 1; i >= 0; i--) sum = sum / 2 + b[i * n + j];
  return sum;
}

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static double sorts(int n) {
  int *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
  for (int i = 0; i < n; i++) a[i] = b[i] = next();
  qsort(a, n, sizeof *a, compare);
  for (int i = 1; i < n; i++) {
    int x = b[i], j = i;
    for (; j > 0 && b[j - 1] > x; j--) b[j] = b[j - 1];
    b[j] = x;
  }
  return memcmp(a, b, n * sizeof *a) ? -1 : a[n / 2];
}

static double particles(int n) {
  static struct {
    float x, v;
    short charge;
  } p[200];
  double energy = 0;
  for (int i = 0; i < n; i++) p[i].x = next() % 1000, p[i].charge = next() % 3 - 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (p[j].charge) p[i].v += p[j].charge / sqrtf(1 + fabsf(p[i].x - p[j].x));
  for (int i = 0; i < n; i++) energy += p[i].v * p[i].v;
  return energy;
}

static double overlapping(int n) {
  unsigned char *text = calloc(n + 8, 1), *shifted = text + 3 * one;
  for (int i = 0; i < n; i++) shifted[i] = text[i] + i % 7 + 1;
  memmove(text, text + 5, n);
  return (double)strlen((char *)text) + text[n / 2];
}

static double interpreter(int n) {
  long long value = 1;
  for (int i = 0; i < n; i++) switch (next() % 5) {
    case 0: value += i; break;
    case 1: value ^= value >> 3; break;
    case 2: value = value * 3 % 1000003; continue;
    case 3: value -= (long long)cbrt(i); /* fall through */
    default: value++;
  }
  return value;
}

static double recursion(int n) { return n < 2 ? n : recursion(n / 2) + recursion(n / 3) + 1; }

int main(void) {
  double (*const kernels[])(int) = {stencil, sorts, particles, overlapping, interpreter, recursion};
  for (int n = 1; n < 200; n += 1 + n / 4)
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) printf("%d %zu %.17g\n", n, k, kernels[k](n * one));
  puts("done");
  return 0;
}
