/* The tiled product for one type, `number`. matmul_tiles.c includes this once for each.
 *
 * A complex product is done as a real one with twice the rows and depth: y's parts follow one another
 * down its columns, and each element a + bi of x stands for the block [a -b; b a]. */
#define LANES (int64_t)(16 / sizeof(number))
#define TILE_ROWS (2 * LANES)
#define vector NAMED(vector)

typedef number vector __attribute__((vector_size(16), aligned(sizeof(number))));

/* Adds the product of two packed strips to a tile, whose columns are `height` apart. */
static void NAMED(add_tile)(number *tile, int64_t height, const vector *x, const number *y, int64_t depth) {
  vector sums[TILE_COLUMNS][2];
  for (int j = 0; j < TILE_COLUMNS; j++) {
    sums[j][1] = *(vector *)(tile + j * height + LANES);
    sums[j][0] = *(vector *)(tile + j * height);
  }
  for (; depth > 0; depth--) {
    for (int j = TILE_COLUMNS - 1; j >= 0; j--) {
      sums[j][1] += x[1] * y[j];
      sums[j][0] += x[0] * y[j];
    }
    x += 2;
    y += TILE_COLUMNS;
  }
  for (int j = 0; j < TILE_COLUMNS; j++) {
    *(vector *)(tile + j * height + LANES) = sums[j][1];
    *(vector *)(tile + j * height) = sums[j][0];
  }
}

/* The same for a tile that the edge of the result cuts short. */
static void NAMED(add_part)(number *tile, int64_t height, int64_t rows, int64_t columns, const vector *x,
                            const number *y, int64_t depth) {
  number whole[TILE_COLUMNS][TILE_ROWS] = {0};
  for (int64_t j = 0; j < columns; j++)
    move_bytes((char *)whole[j], (char *)(tile + j * height), rows * sizeof(number));
  NAMED(add_tile)(whole[0], TILE_ROWS, x, y, depth);
  for (int64_t j = 0; j < columns; j++)
    move_bytes((char *)(tile + j * height), (char *)whole[j], rows * sizeof(number));
}

INLINE number NAMED(x_at)(struct matrix x, int64_t i, int64_t k, bool is_complex) {
  if (!is_complex)
    return ELEMENT(number, x, i, k);
  number part = (&ELEMENT(number, x, i >> 1, k >> 1))[(i ^ k) & 1];
  return k & ~i & 1 ? -part : part;
}

INLINE number NAMED(y_at)(struct matrix y, int64_t k, int64_t j, bool is_complex) {
  return is_complex ? (&ELEMENT(number, y, k >> 1, j))[k & 1] : ELEMENT(number, y, k, j);
}

/* Packs rows from `top` on in strips of a tile's height. The last row is repeated to fill the last strip. */
INLINE void NAMED(pack_x)(number *to, struct matrix x, int64_t top, int64_t rows, int64_t first, int64_t depth,
                          bool is_complex) {
  for (int64_t strip = top; strip < top + rows; strip += TILE_ROWS) {
    bool adjacent = !is_complex && x.row_step == sizeof(number) && strip + TILE_ROWS <= top + rows;
    for (int64_t k = first; k < first + depth; k++) {
      if (adjacent)
        move_bytes((char *)to, (const char *)&ELEMENT(number, x, strip, k), TILE_ROWS * sizeof(number));
      else
        for (int64_t i = 0; i < TILE_ROWS; i++)
          to[i] = NAMED(x_at)(x, smaller(strip + i, top + rows - 1), k, is_complex);
      to += TILE_ROWS;
    }
  }
}

INLINE void NAMED(pack_y)(number *to, struct matrix y, int64_t left, int64_t columns, int64_t first, int64_t depth,
                          bool is_complex) {
  for (int64_t k = first; k < first + depth; k++) {
    for (int64_t j = TILE_COLUMNS - 1; j >= 0; j--)
      to[j] = NAMED(y_at)(y, k, left + smaller(j, columns - 1), is_complex);
    to += TILE_COLUMNS;
  }
}

INLINE bool NAMED(multiply)(const struct product *p, bool is_complex) {
  int64_t height = is_complex ? 2 * p->rows : p->rows;
  int64_t full_depth = is_complex ? 2 * p->depth : p->depth;
  int64_t room = smaller(full_depth, BLOCK_DEPTH);
  number *y = malloc((TILE_COLUMNS + smaller(height + TILE_ROWS, BLOCK_ROWS)) * room * sizeof(number));
  if (!y)
    return false;
  number *x = y + TILE_COLUMNS * room;
  memset(p->result, 0, height * p->columns * sizeof(number));

  for (int64_t first = 0; first < full_depth; first += BLOCK_DEPTH) {
    int64_t depth = smaller(full_depth - first, BLOCK_DEPTH);
    for (int64_t top = 0; top < height; top += BLOCK_ROWS) {
      int64_t rows = smaller(height - top, BLOCK_ROWS);
      NAMED(pack_x)(x, p->x, top, rows, first, depth, is_complex);
      for (int64_t left = 0; left < p->columns; left += TILE_COLUMNS) {
        int64_t columns = smaller(p->columns - left, TILE_COLUMNS);
        NAMED(pack_y)(y, p->y, left, columns, first, depth, is_complex);
        for (int64_t i = 0; i < rows; i += TILE_ROWS) {
          number *tile = (number *)p->result + left * height + top + i;
          const vector *strip = (const vector *)(x + i * depth);
          if (rows - i >= TILE_ROWS && columns == TILE_COLUMNS)
            NAMED(add_tile)(tile, height, strip, y, depth);
          else
            NAMED(add_part)(tile, height, smaller(rows - i, TILE_ROWS), columns, strip, y, depth);
        }
      }
    }
  }
  free(y);
  return true;
}

bool NAMED(wrun_f_multiply_tiles)(const struct product *p) { return NAMED(multiply)(p, false); }

#ifdef COMPLEX_PRODUCT
bool COMPLEX_PRODUCT(const struct product *p) { return NAMED(multiply)(p, true); }
#endif

#undef LANES
#undef TILE_ROWS
#undef vector
#undef NAMED
#undef COMPLEX_PRODUCT
#undef number
