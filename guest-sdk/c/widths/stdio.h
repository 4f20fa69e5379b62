#pragma once
#include_next <stdio.h>

#include "widths.h"

#define WRUN_FOUR_(of, a, b, c, d) (of(a) | of(b) << 2 | of(c) << 4 | of(d) << 6)
#define WRUN_SIXTEEN_(of, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  (WRUN_FOUR_(of, a, b, c, d) | WRUN_FOUR_(of, e, f, g, h) << 8 | WRUN_FOUR_(of, i, j, k, l) << 16 | WRUN_FOUR_(of, m, n, o, p) << 24)
#define WRUN_FITTED_(of, scans, format, ...) \
  wrun_fit_format(format, WRUN_SIXTEEN_(of, ##__VA_ARGS__, 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0.), scans), ##__VA_ARGS__

/* By the number of arguments before the format. */
#define WRUN_FORMAT_0_(call, of, scans, ...) call(WRUN_FITTED_(of, scans, __VA_ARGS__))
#define WRUN_FORMAT_1_(call, of, scans, a, ...) call(a, WRUN_FITTED_(of, scans, __VA_ARGS__))
#define WRUN_FORMAT_2_(call, of, scans, a, b, ...) call(a, b, WRUN_FITTED_(of, scans, __VA_ARGS__))

#define printf(...) WRUN_FORMAT_0_(printf, WRUN_WIDTH_, 0, __VA_ARGS__)
#define fprintf(...) WRUN_FORMAT_1_(fprintf, WRUN_WIDTH_, 0, __VA_ARGS__)
#define sprintf(...) WRUN_FORMAT_1_(sprintf, WRUN_WIDTH_, 0, __VA_ARGS__)
#define snprintf(...) WRUN_FORMAT_2_(snprintf, WRUN_WIDTH_, 0, __VA_ARGS__)
#define scanf(...) WRUN_FORMAT_0_(scanf, WRUN_WIDTH_AT_, 1, __VA_ARGS__)
#define fscanf(...) WRUN_FORMAT_1_(fscanf, WRUN_WIDTH_AT_, 1, __VA_ARGS__)
#define sscanf(...) WRUN_FORMAT_1_(sscanf, WRUN_WIDTH_AT_, 1, __VA_ARGS__)
