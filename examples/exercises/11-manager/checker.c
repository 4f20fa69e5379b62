/* Scores a run by the share of the input's numbers that have a right line. The run's output is on stdin. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NUMBERS = 100, LONGEST_LINE = 200 };

static long numbers[MOST_NUMBERS];
static bool is_answered[MOST_NUMBERS];
static int count;

static bool is_prime(long number) {
  for (long factor = 2; factor * factor <= number; factor++)
    if (number % factor == 0) return false;
  return true;
}

/* Returns what is wrong with a line, or NULL. */
static const char *judge(const char *line) {
  static char fault[LONGEST_LINE];
  long number, a, b;
  int end = 0;
  bool has_factors = sscanf(line, "%ld = %ld x %ld", &number, &a, &b) == 3;
  if (!has_factors && (sscanf(line, "%ld is prime%n", &number, &end) != 1 || end == 0)) return "a line has neither of the two forms";
  int i = 0;
  while (i < count && (numbers[i] != number || is_answered[i])) i++;
  if (i == count)
    sprintf(fault, "%ld is not in the input, or has two lines", number);
  else if (has_factors && (a < 2 || b < 2 || number % a != 0 || number / a != b))
    sprintf(fault, "%ld and %ld are not two factors of %ld above 1", a, b, number);
  else if (!has_factors && !is_prime(number))
    sprintf(fault, "%ld is not prime", number);
  else
    fault[0] = 0;
  if (i < count) is_answered[i] = true;
  return fault[0] ? fault : NULL;
}

int main(void) {
  FILE *input = fopen("input.txt", "r");
  while (count < MOST_NUMBERS && fscanf(input, "%ld", &numbers[count]) == 1) count++;
  char line[LONGEST_LINE], faults[10 * LONGEST_LINE] = "";
  int right = 0, lines = 0;
  for (; fgets(line, sizeof line, stdin); lines++) {
    const char *fault = judge(line);
    right += !fault;
    if (fault && strlen(faults) < sizeof faults - 2 * LONGEST_LINE) sprintf(faults + strlen(faults), "%s\n", fault);
  }
  /* Lines too many count against it, or guessing would pay. */
  printf("%f\n", (double)right / (lines > count ? lines : count));
  if (right < count || lines > count) printf("%d of %d numbers have a right line\n%s", right, count, faults);
  return 0;
}
