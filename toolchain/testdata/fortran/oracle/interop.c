#include <complex.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct { int id; } handle;
typedef struct { int count; float weight; } pair;
typedef struct { int v[3]; } triple;
typedef struct { double metres; } length;
typedef struct { double x, y; } point;
typedef struct { double v[5]; } large;

extern int counter;
extern double table[3];
extern struct { int first, second; } both_;

triple f_structs(handle h, triple t, length l, point q);
handle f_handle(char c);
float complex f_complex(double complex z);
signed char f_byte(int n);
void framed_(char *result, size_t room, const char *word, const int *n, size_t word_length);

triple c_structs(handle h, pair p, triple t, length l, point q, large big) {
  t.v[0] += h.id + p.count;
  t.v[1] += p.weight * l.metres * 2;
  t.v[2] += q.x + 10 * q.y + 100 * big.v[4];
  return t;
}

handle c_handle(void) { return (handle){-42}; }
length c_length(void) { return (length){2.5}; }
large c_large(void) { return (large){{5, 4, 3, 2, 1}}; }
pair c_pair(pair p) { return (pair){p.count + 1, p.weight * 2}; }
double complex c_complex(float complex z, double complex w) { return z * w; }
int c_small(char c, signed char b, short s, bool flag) { return c + b + s + 1000 * flag; }

void c_calls_back(double out[12]) {
  struct { triple t; int guard; } kept = {.guard = 77};
  kept.t = f_structs((handle){10}, (triple){{1, 2, 3}}, (length){20}, (point){50, 20});
  float complex z = f_complex(1 + 2 * I);
  char text[8];
  int n = 7;
  framed_(text, sizeof text, "ab", &n, 2);
  double found[12] = {kept.t.v[0], kept.t.v[1], kept.t.v[2], kept.guard, f_handle('a').id, crealf(z), cimagf(z),
                      f_byte(1), memcmp(text, "<ab7>   ", sizeof text), counter, both_.first, both_.second};
  memcpy(out, found, sizeof found);
  counter++;
  table[1] = 1.5;
  both_.second = 20;
}

void c_strings_(const char *word, const int *n, char *out, size_t word_length, size_t out_length) {
  memset(out, ' ', out_length);
  int used = snprintf(out, out_length, "%.*s %d %zu", (int)word_length, word, *n, out_length);
  out[used] = ' ';
}

void c_word_(char *result, size_t room, const int *n) {
  memset(result, '.', room);
  memset(result, 'x', *n);
}
