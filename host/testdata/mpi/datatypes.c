/* Each constructor selects the cells it should and can be decoded; packing and counting agree with it. */
#include <stddef.h>

#include "check.h"

static int cells[64], got[64];

/* Passes one instance round the ring, and returns how many ints it held. */
static int pass(MPI_Datatype *type) {
  MPI_Status status;
  int count;
  MPI_Type_commit(type);
  MPI_Sendrecv(cells, 1, *type, (rank + 1) % size, 0, got, LENGTH(got), MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  return count;
}

static int integers[16];
static MPI_Aint addresses[4];

/* Decodes a type of MPI_INT, frees it, and returns its combiner. */
static int decode(MPI_Datatype type) {
  int ni, na, nt, combiner;
  MPI_Datatype types[2];
  MPI_Type_get_envelope(type, &ni, &na, &nt, &combiner);
  CHECK(MPI_Type_get_contents(type, ni, na, nt, integers, addresses, types) == MPI_SUCCESS && types[0] == MPI_INT);
  MPI_Type_free(&type);
  return combiner;
}

#define SELECTS(type, ...) (pass(&type) == LENGTH(((int[]){__VA_ARGS__})) && HOLDS(got, __VA_ARGS__))
#define MADE_BY(type, combiner, ...) (decode(type) == MPI_COMBINER_##combiner && HOLDS(integers, __VA_ARGS__))

static void constructors(void) {
  MPI_Datatype t;
  int lengths[] = {2, 1}, places[] = {5, 1}, grid[] = {4, 4}, two[] = {2, 2};
  MPI_Aint bytes[] = {20, 4};
  MPI_Type_contiguous(3, MPI_INT, &t);
  CHECK(SELECTS(t, 0, 1, 2) && MADE_BY(t, CONTIGUOUS, 3));
  MPI_Type_vector(2, 2, 5, MPI_INT, &t);
  CHECK(SELECTS(t, 0, 1, 5, 6) && MADE_BY(t, VECTOR, 2, 2, 5));
  MPI_Type_create_hvector(2, 1, 12, MPI_INT, &t);
  CHECK(SELECTS(t, 0, 3) && MADE_BY(t, HVECTOR, 2, 1) && addresses[0] == 12);
  MPI_Type_indexed(2, lengths, places, MPI_INT, &t);
  CHECK(SELECTS(t, 5, 6, 1) && MADE_BY(t, INDEXED, 2, 2, 1, 5, 1));
  MPI_Type_create_hindexed(2, lengths, bytes, MPI_INT, &t);
  CHECK(SELECTS(t, 5, 6, 1) && MADE_BY(t, HINDEXED, 2, 2, 1) && addresses[1] == 4);
  MPI_Type_create_indexed_block(2, 2, places, MPI_INT, &t);
  CHECK(SELECTS(t, 5, 6, 1, 2) && MADE_BY(t, INDEXED_BLOCK, 2, 2, 5, 1));
  MPI_Type_create_hindexed_block(2, 1, bytes, MPI_INT, &t);
  CHECK(SELECTS(t, 5, 1) && MADE_BY(t, HINDEXED_BLOCK, 2, 1));
  MPI_Type_create_struct(2, lengths, bytes, (MPI_Datatype[]){MPI_INT, MPI_INT}, &t);
  CHECK(SELECTS(t, 5, 6, 1) && MADE_BY(t, STRUCT, 2, 2, 1));
  MPI_Type_create_subarray(2, grid, two, lengths, MPI_ORDER_C, MPI_INT, &t);
  CHECK(SELECTS(t, 9, 10, 13, 14) && MADE_BY(t, SUBARRAY, 2, 4, 4, 2, 2, 2, 1, MPI_ORDER_C));
  int kinds[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, blocks[] = {2, 1};
  MPI_Type_create_darray(4, 3, 2, grid, kinds, blocks, two, MPI_ORDER_C, MPI_INT, &t);
  CHECK(SELECTS(t, 9, 11, 13, 15) && MADE_BY(t, DARRAY, 4, 3, 2, 4, 4, kinds[0], kinds[1], 2, 1, 2, 2, MPI_ORDER_C));
}

static void large_and_nested(void) {
  MPI_Datatype huge, outer, inner;
  MPI_Count ni, na, nc, nt, counts[3], bytes;
  int small, combiner;
  MPI_Type_vector_c(1LL << 33, 2, 3, MPI_INT, &huge);
  MPI_Type_dup(huge, &outer);
  MPI_Type_free(&huge);
  MPI_Type_size(outer, &small);
  MPI_Type_size_c(outer, &bytes);
  CHECK(small == MPI_UNDEFINED && bytes == 1LL << 36);
  MPI_Type_get_contents(outer, 0, 0, 1, NULL, NULL, &inner);
  FAILS(TYPE, MPI_Type_get_envelope(inner, &small, &small, &small, &combiner));
  MPI_Type_get_envelope_c(inner, &ni, &na, &nc, &nt, &combiner);
  CHECK(ni == 0 && na == 0 && nc == 3 && nt == 1 && combiner == MPI_COMBINER_VECTOR);
  FAILS(ARG, MPI_Type_get_contents_c(inner, 0, 0, 2, 1, NULL, NULL, counts, &huge));
  MPI_Type_get_contents_c(inner, 0, 0, 3, 1, NULL, NULL, counts, &huge);
  CHECK(counts[0] == 1LL << 33 && counts[2] == 3 && huge == MPI_INT);
  FAILS(TYPE, MPI_Type_free(&huge));
  FAILS(VALUE_TOO_LARGE, MPI_Type_contiguous_c(1LL << 40, inner, &huge));
}

static void records(void) {
  struct record {
    char tag;
    long double value;
    short count;
  } in[2] = {{'a', 1.5L, 258}, {'b', -2.25L, 3}}, out[2] = {0};
  MPI_Aint places[] = {offsetof(struct record, tag), offsetof(struct record, value), offsetof(struct record, count)}, lb, extent;
  MPI_Datatype t;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, places, (MPI_Datatype[]){MPI_CHAR, MPI_LONG_DOUBLE, MPI_SHORT}, &t);
  MPI_Type_commit(&t);
  MPI_Type_get_extent(t, &lb, &extent);
  CHECK(lb == 0 && extent == sizeof *in);

  unsigned char packed[38];
  int position = 0, n;
  MPI_Pack_size(2, t, WORLD, &n);
  FAILS(TRUNCATE, MPI_Pack(in, 2, t, packed, n - 1, &position, WORLD));
  CHECK(n == sizeof packed && position == 0 && MPI_Pack(in, 2, t, packed, n, &position, WORLD) == MPI_SUCCESS && position == n);
  position = 19;
  MPI_Unpack(packed, n, &position, out, 1, t, WORLD);
  CHECK(out[0].tag == 'b' && out[0].value == -2.25L && position == n);

  MPI_Status status;
  MPI_Sendrecv(packed, 36, MPI_PACKED, rank, 0, out, 2, t, rank, 0, WORLD, &status);
  CHECK(MPI_Get_count(&status, t, &n) == MPI_SUCCESS && n == MPI_UNDEFINED);
  CHECK(MPI_Get_elements(&status, t, &n) == MPI_SUCCESS && n == 5);
  MPI_Status_set_elements(&status, t, 9);
  CHECK(MPI_Get_count(&status, t, &n) == MPI_SUCCESS && n == 3);

  MPI_Aint at = 0;
  MPI_Pack_external("external32", in, 2, t, packed, sizeof packed, &at);
  CHECK(at == 38 && packed[1] == 0x3f && packed[2] == 0xff && packed[17] == 1 && packed[18] == 2);
  at = 0;
  MPI_Unpack_external("external32", packed, sizeof packed, &at, out, 2, t);
  CHECK(out[0].value == 1.5L && out[1].count == 3);
}

static void old_markers(void) {
  MPI_Datatype t, twice;
  MPI_Aint lb, ub, extent;
  MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-4, 0, 8}, (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &t);
  MPI_Type_contiguous(2, t, &twice);
  MPI_Type_lb(twice, &lb);
  MPI_Type_ub(twice, &ub);
  MPI_Type_extent(twice, &extent);
  CHECK(lb == -4 && ub == 20 && extent == 24 && SELECTS(twice, 0, 3));
  MPI_Type_get_true_extent(twice, &lb, &extent);
  CHECK(lb == 0 && extent == 16);
}

static void named_types(void) {
  MPI_Datatype t, again;
  char name[MPI_MAX_OBJECT_NAME];
  int length;
  MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &t);
  MPI_Type_get_name(t, name, &length);
  CHECK(strcmp(name, "MPI_REAL8") == 0 && length == 9);
  MPI_Type_set_name(t, " wide  ");
  MPI_Type_get_name(t, name, &length);
  CHECK(strcmp(name, " wide") == 0);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &t);
  CHECK(t == MPI_DOUBLE_INT);
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &t);
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
  double sum = 0.5;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, t, MPI_SUM, WORLD);
  CHECK(t == again && sum == size / 2.0);
}

int main(void) {
  begin();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  for (int i = 0; i < LENGTH(cells); i++) cells[i] = i;
  constructors();
  large_and_nested();
  records();
  old_markers();
  named_types();
  return end();
}
