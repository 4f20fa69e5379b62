#pragma once
#include "kinds.h"

/* A factor of a product. Steps are in bytes. */
struct matrix {
  const char *base;
  int64_t row_step, column_step;
};

/* result(rows, columns) = x(rows, depth) * y(depth, columns). The result has no gaps. */
struct product {
  char *result;
  struct matrix x, y;
  int64_t rows, columns, depth;
};

#define ELEMENT(type, matrix, row, column)                                                                             \
  (*(const type *)((matrix).base + (row) * (matrix).row_step + (column) * (matrix).column_step))

/* Products of large matrices, in tiles. Each returns false if it has no memory to work in. */
bool wrun_f_multiply_tiles_Integer4(const struct product *p);
bool wrun_f_multiply_tiles_Real4(const struct product *p);
bool wrun_f_multiply_tiles_Real8(const struct product *p);
bool wrun_f_multiply_tiles_Complex4(const struct product *p);
bool wrun_f_multiply_tiles_Complex8(const struct product *p);
