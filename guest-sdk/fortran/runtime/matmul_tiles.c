/* Products of large matrices. Blocks of both factors are packed so that the innermost loop reads memory
 * in order, and keeps a tile of the result in vector registers. */
#include "matmul.h"

/* A tile has two vectors in each of its columns. A block of x has BLOCK_ROWS by BLOCK_DEPTH elements, and
 * stays in the second-level cache. */
enum { TILE_COLUMNS = 4, BLOCK_ROWS = 128, BLOCK_DEPTH = 256 };

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

#define NAMED(name) name##_Integer4
#define number uint32_t
#include "matmul_tiles.h"

#define NAMED(name) name##_Real4
#define COMPLEX_PRODUCT wrun_f_multiply_tiles_Complex4
#define number float
#include "matmul_tiles.h"

#define NAMED(name) name##_Real8
#define COMPLEX_PRODUCT wrun_f_multiply_tiles_Complex8
#define number double
#include "matmul_tiles.h"
