/* MATMUL. Each element of the result is summed in order, from the first term to the last. */
#include "matmul.h"

typedef void multiplier(const struct product *p);

/* Below these sizes, the work of arranging the loops for speed does not pay. */
enum { LONG_COLUMN = 16, SMALLEST_TILED = 8 };

INLINE bool multiply_tiles(const struct product *p, int type) {
  if (p->rows < SMALLEST_TILED || p->columns < SMALLEST_TILED || p->depth < SMALLEST_TILED)
    return false;
  switch (type) {
  case TYPE_INTEGER4:
    return wrun_f_multiply_tiles_Integer4(p);
  case TYPE_REAL4:
    return wrun_f_multiply_tiles_Real4(p);
  case TYPE_REAL8:
    return wrun_f_multiply_tiles_Real8(p);
  case TYPE_COMPLEX4:
    return wrun_f_multiply_tiles_Complex4(p);
  case TYPE_COMPLEX8:
    return wrun_f_multiply_tiles_Complex8(p);
  default:
    return false;
  }
}

/* Long columns of x are scaled and added up. Otherwise each element is a dot product. */
#define DEFINE_MULTIPLIER(name, type, code, ...)                                                                       \
  static void multiply_##name(const struct product *product) {                                                         \
    if (multiply_tiles(product, code))                                                                                 \
      return;                                                                                                          \
    const struct product p = *product;                                                                                 \
    for (int64_t j = 0; j < p.columns; j++) {                                                                          \
      type *restrict column = (type *)p.result + j * p.rows;                                                           \
      if (p.rows >= LONG_COLUMN && p.x.row_step == sizeof(type)) {                                                     \
        memset(column, 0, p.rows * sizeof(type));                                                                      \
        for (int64_t k = 0; k < p.depth; k++) {                                                                        \
          const type *restrict term = &ELEMENT(type, p.x, 0, k);                                                       \
          type factor = ELEMENT(type, p.y, k, j);                                                                      \
          for (int64_t i = 0; i < p.rows; i++)                                                                         \
            column[i] += term[i] * factor;                                                                             \
        }                                                                                                              \
        continue;                                                                                                      \
      }                                                                                                                \
      for (int64_t i = 0; i < p.rows; i++) {                                                                           \
        type total = 0;                                                                                                \
        _Pragma("clang loop vectorize(disable) unroll(disable)")                                                       \
        for (int64_t k = 0; k < p.depth; k++)                                                                          \
          total += ELEMENT(type, p.x, i, k) * ELEMENT(type, p.y, k, j);                                                \
        column[i] = total;                                                                                             \
      }                                                                                                                \
    }                                                                                                                  \
  }

NUMERIC_TYPES(DEFINE_MULTIPLIER, )

static void multiply_logical(const struct product *p, size_t size) {
  for (int64_t j = 0; j < p->columns; j++) {
    for (int64_t i = 0; i < p->rows; i++) {
      bool any = false;
      for (int64_t k = 0; k < p->depth && !any; k++)
        any = ELEMENT(char, p->x, i, k) && ELEMENT(char, p->y, k, j);
      store_integer(p->result + (i + j * p->rows) * size, size, any);
    }
  }
}

/* Checks the shapes and allocates the result, which has the type of `mold`. A vector is a row if it comes
 * first and a column if it comes second. */
INLINE struct product start_product(struct descriptor *result, const struct descriptor *mold,
                                    const struct descriptor *x, const struct descriptor *y, bool transposed, SOURCE) {
  static const struct dimension single = {.extent = 1};
  const struct dimension *x_rows = x->rank == 2 ? &x->dim[transposed ? 1 : 0] : &single;
  const struct dimension *x_columns = x->rank == 2 && !transposed ? &x->dim[1] : &x->dim[0];
  const struct dimension *y_rows = &y->dim[0];
  const struct dimension *y_columns = y->rank == 2 ? &y->dim[1] : &single;
  if (x_columns->extent != y_rows->extent)
    wrun_f_fail(file, line, "Incorrect extent in argument B in MATMUL intrinsic in dimension 1: is %ld, should be %ld",
                (long)y_rows->extent, (long)x_columns->extent);

  start_result(result, x->rank + y->rank - 2, mold);
  set_extent(&result->dim[0], x->rank == 2 ? x_rows->extent : y_columns->extent);
  if (result->rank == 2)
    set_extent(&result->dim[1], y_columns->extent);
  wrun_f_allocate_elements(result, file, line);
  return (struct product){
      .result = result->base,
      .x = {x->base, x_rows->stride, x_columns->stride},
      .y = {y->base, y_rows->stride, y_columns->stride},
      .rows = x_rows->extent,
      .columns = y_columns->extent,
      .depth = y_rows->extent,
  };
}

#define ARGUMENTS struct descriptor *result, const struct descriptor *x, const struct descriptor *y, SOURCE

__attribute__((noinline)) static void matmul(ARGUMENTS, bool transposed, int type, multiplier *multiply) {
  struct operands operands = unify(x, y, type, file, line);
  struct product p = start_product(result, operands.x, operands.x, operands.y, transposed, file, line);
  multiply(&p);
  release(operands);
}

__attribute__((noinline)) static void matmul_logical(ARGUMENTS, bool transposed) {
  struct product p = start_product(result, x->element_size > y->element_size ? x : y, x, y, transposed, file, line);
  multiply_logical(&p, result->element_size);
}

/* flang names an entry point for each pair of types. With a constant argument this folds, so that a program
 * links only the multipliers that it uses. */
INLINE multiplier *multiplier_for(int type) {
  switch (type) { NUMERIC_TYPES(RETURN_FUNCTION, multiply_) }
  return NULL;
}

#define DEFINE_PAIR(y_name, y_type, y_code, x_name, x_code)                                                            \
  void RUNTIME(Matmul##x_name##y_name)(ARGUMENTS) {                                                                    \
    matmul(result, x, y, file, line, false, common_type(x_code, y_code), multiplier_for(common_type(x_code, y_code))); \
  }                                                                                                                    \
  void RUNTIME(MatmulTranspose##x_name##y_name)(ARGUMENTS) {                                                           \
    matmul(result, x, y, file, line, true, common_type(x_code, y_code), multiplier_for(common_type(x_code, y_code)));  \
  }

NUMERIC_TYPES(DEFINE_PAIR, Integer1, TYPE_INTEGER1)
NUMERIC_TYPES(DEFINE_PAIR, Integer2, TYPE_INTEGER2)
NUMERIC_TYPES(DEFINE_PAIR, Integer4, TYPE_INTEGER4)
NUMERIC_TYPES(DEFINE_PAIR, Integer8, TYPE_INTEGER8)
NUMERIC_TYPES(DEFINE_PAIR, Integer16, TYPE_INTEGER16)
NUMERIC_TYPES(DEFINE_PAIR, Real4, TYPE_REAL4)
NUMERIC_TYPES(DEFINE_PAIR, Real8, TYPE_REAL8)
NUMERIC_TYPES(DEFINE_PAIR, Complex4, TYPE_COMPLEX4)
NUMERIC_TYPES(DEFINE_PAIR, Complex8, TYPE_COMPLEX8)

#define DEFINE_LOGICAL_PAIR(x_kind, y_kind)                                                                            \
  void RUNTIME(MatmulLogical##x_kind##Logical##y_kind)(ARGUMENTS) { matmul_logical(result, x, y, file, line, false); } \
  void RUNTIME(MatmulTransposeLogical##x_kind##Logical##y_kind)(ARGUMENTS) {                                           \
    matmul_logical(result, x, y, file, line, true);                                                                    \
  }

#define DEFINE_LOGICAL_PAIRS(x_kind)                                                                                   \
  DEFINE_LOGICAL_PAIR(x_kind, 1)                                                                                       \
  DEFINE_LOGICAL_PAIR(x_kind, 2)                                                                                       \
  DEFINE_LOGICAL_PAIR(x_kind, 4)                                                                                       \
  DEFINE_LOGICAL_PAIR(x_kind, 8)

DEFINE_LOGICAL_PAIRS(1)
DEFINE_LOGICAL_PAIRS(2)
DEFINE_LOGICAL_PAIRS(4)
DEFINE_LOGICAL_PAIRS(8)
