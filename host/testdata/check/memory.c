/* Accesses outside a block or a variable, or after its life. */
#include "cases.h"

static volatile int eight = 8;
static int table[8]; // overrun:global "table is declared as int[8]"

static void blocks(void) {
  int *after = malloc(8 * sizeof(int)); // overrun:after "malloc gave the block 32 bytes"
  after[eight] = 1;                     // overrun:after "a store writes bytes 32-35"
  free(after);
  char *before = calloc(8, 1); // overrun:before
  sink = before[7 - eight];    // overrun:before "goes before the start"
  free(before);
  char *text = malloc(4);                // overrun:library
  strcpy(text, rank < 9 ? "four" : "?"); // overrun:library
  sink = text[0];
  free(text);
}

/* A loop has a faster form, which must stop at the same byte. */
static void loops(void) {
  double *row = calloc(1000, sizeof(double));         // overrun:loop
  for (int i = 0; i < 993 + eight; i++) row[i] += 1; // overrun:loop "bytes 8000-8007"
  sink = row[5];
  free(row);
}

static void variables(void) {
  int local[8] = {0}; // overrun:local "local is declared in variables as int[8]"
  local[eight] = 1;   // overrun:local "a local array"
  int sized[eight];   // overrun:sized
  sized[eight] = 1;   // overrun:sized "of sized"
  sized[0] = 1;
  sink = local[eight - 1] + sized[eight - 8];
  table[eight] = 1; // overrun:global "a global array"
  sink = table[eight - 1];
}

static void frees(void) {
  int *gone = calloc(1, 4); // dangling:freed
  free(gone);               // dangling:freed "free released it"
  sink = *gone;             // dangling:freed "a block that has been freed"
  int *twice = malloc(4);   // bad-free:twice
  free(twice);              // bad-free:twice
  free(twice);              // bad-free:twice "freed twice"
  char *inner = malloc(16); // bad-free:inner
  free(inner + eight);      // bad-free:inner "byte 8"
  free(inner);
}

static int *escaped;

static void escape(void) {
  int brief[4] = {1, 2, 3, 4}; // dangling:returned
  escaped = brief;
}

static void returns(void) {
  escape();
  sink = escaped[eight - 7]; // dangling:returned "whose function has returned"
}

static void start_sending(MPI_Request *request) {
  int value = 1;                                               // dangling:pending
  MPI_Isend(&value, 1, MPI_INT, (rank + 1) % 3, 0, WORLD, request); // dangling:pending "goes out of scope"
}

static void loans(void) {
  MPI_Request request;
  int got;
  start_sending(&request);
  MPI_Recv(&got, 1, MPI_INT, (rank + 2) % 3, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Win own;
  int *part = calloc(4, sizeof(int));                      // dangling:window
  MPI_Win_create(part, 16, 4, MPI_INFO_NULL, WORLD, &own); // dangling:window
  free(part);                                              // dangling:window "before the window is freed"
  MPI_Win_free(&own);
}

int main(void) { return run((void (*[])(void)){blocks, loops, variables, frees, returns, loans, NULL}); }
