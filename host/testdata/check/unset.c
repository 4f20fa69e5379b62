/* Values that were never set, and the uses of them that are no fault. */
#include "cases.h"

static volatile int zero;

static void locals(void) {
  int sum; // unset:branch "the variable sum"
  for (int i = 0; i < 4 + zero; i++) sum += i;
  if (sum > 3) puts(""); // unset:branch "decides a branch"

  int shown; // unset:printed
  if (zero) shown = 1;
  printf("%d\n", shown); // unset:printed "is printed"
}

static void blocks(void) {
  int *index = malloc(4 * sizeof(int)); // unset:address "a block that malloc gave"
  sink = ones[index[zero] * zero];      // unset:address "forms an address"
  free(index);

  double *part = malloc(3 * sizeof(double)); // unset:reduced
  double total[3];
  part[0] = part[2] = 1;
  MPI_Allreduce(part, total, 3, MPI_DOUBLE, MPI_SUM, WORLD); // unset:reduced "as element 1"
  free(part);
}

/* The fast form of a loop must carry a value that was unset before it. */
static void loops(void) {
  int offset; // unset:loop
  int *row = calloc(500, sizeof(int));
  if (zero) offset = 1;
  for (int i = 0; i < 500 + zero; i++) row[i] += offset;
  if (row[100 + zero] == 7) puts(""); // unset:loop
  free(row);
}

static void messages(void) {
  int sent[2]; // unset:message
  int got[2];
  sent[0] = 1;
  if (rank == 0) MPI_Send(sent, 2, MPI_INT, 2, 0, WORLD); // unset:message "MPI_Send sent it"
  if (rank == 2) {
    MPI_Recv(got, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    if (got[0] == 7) puts("");
    if (got[1] == 7) puts(""); // unset:message
  }

  int *spread = malloc(2 * sizeof(int)); // unset:broadcast
  if (rank == 0) spread[0] = 1;
  MPI_Bcast(spread, 2, MPI_INT, 0, WORLD); // unset:broadcast
  if (spread[0] == 7) puts("");
  if (rank == 2 && spread[1] == 7) puts(""); // unset:broadcast
  free(spread);
}

static void harmless(void) {
  struct padded {
    char letter;
    double number;
    unsigned bit : 1, other : 3;
  } mine, copy, all[3];
  mine.letter = 'a';
  mine.number = rank;
  mine.bit = 1;
  copy = mine;
  MPI_Allgather(&copy, sizeof copy, MPI_BYTE, all, sizeof copy, MPI_BYTE, WORLD);
  if (all[zero].letter != 'a' || all[2].number != 2 || !all[1].bit) abort();
  char *grown = realloc(strdup("text"), 100);
  if (strlen(grown) != 4) abort();
  free(grown);
}

int main(void) { return run((void (*[])(void)){locals, blocks, loops, messages, harmless, NULL}); }
