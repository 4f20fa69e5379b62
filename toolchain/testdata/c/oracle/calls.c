/* Calls whose types disagree with their functions', as far as x86-64 lets them, and jumps. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

static int seen;

static int returns_int(int value) {
  seen += value;
  return seen;
}

static void returns_nothing(int value) { seen += value; }

static long takes_long(long value) { return value + 1; }

static double takes_double(double value, int unused) { return value * 2; }

/* Old C: these are called before they are defined. */
int late();

static void through_pointers(void) {
  void (*volatile drops_result)(int) = (void (*)(int))returns_int;
  int (*volatile ignores_result)(int) = (int (*)(int))returns_nothing;
  int (*volatile has_more)(int, char *, double) = (int (*)(int, char *, double))returns_int;
  double (*volatile has_fewer)(double) = (double (*)(double))takes_double;
  int (*volatile narrower)(int) = (int (*)(int))takes_long;
  drops_result(1);
  ignores_result(20);
  printf("%d %g %d\n", has_more(300, "more", 0.5), has_fewer(1.25), narrower(41));
}

/* The optimiser sees which function these are. */
static void directly(void) {
  int (*narrower)(int) = (int (*)(int))takes_long;
  printf("%d %d\n", narrower(6), late(5));
  ((void (*)(long, long))returns_int)(4000, 1);
  printf("%d\n", seen);
}

int late(value) long value;
{ return (int)value * 3; }

static long add(int count, ...) {
  va_list list;
  va_start(list, count);
  long sum = 0;
  for (int i = 0; i < count; i++)
    sum += i % 2 ? va_arg(list, int) : (long)va_arg(list, double);
  va_end(list);
  return sum;
}

static jmp_buf outer;
static sigjmp_buf inner;

static void descend(int depth) {
  volatile char frame[1000];
  frame[0] = depth;
  if (depth == 0)
    siglongjmp(inner, 0);
  descend(depth - 1);
  printf("not reached %d\n", frame[0]);
}

static void jump_twice(int turn) {
  int got = sigsetjmp(inner, 1);
  if (got == 0)
    descend(50);
  longjmp(outer, turn + got);
}

int main(void) {
  through_pointers();
  directly();
  printf("%ld\n", add(4, 1.0, 20L, 300.0f, (char)4));
  /* So many turns would use up the stack if a jump left frames behind. */
  int turn = setjmp(outer);
  if (turn < 1000)
    jump_twice(turn);
  printf("turn %d\n", turn);
}
