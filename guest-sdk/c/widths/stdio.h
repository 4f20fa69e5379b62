#pragma once
#include_next <stdio.h>

#include "widths.h"

#define WRUN_FITTED_(of, scans, format, ...) wrun_fit_format(format, WRUN_ALL_(of, ##__VA_ARGS__), scans), ##__VA_ARGS__

/* By the number of arguments before the format. */
#define WRUN_FORMAT_0_(call, of, scans, ...) call(WRUN_FITTED_(of, scans, __VA_ARGS__))
#define WRUN_FORMAT_1_(call, of, scans, a, ...) call(a, WRUN_FITTED_(of, scans, __VA_ARGS__))
#define WRUN_FORMAT_2_(call, of, scans, a, b, ...) call(a, b, WRUN_FITTED_(of, scans, __VA_ARGS__))

#define printf(...) WRUN_FORMAT_0_(printf, values_, 0, __VA_ARGS__)
#define fprintf(...) WRUN_FORMAT_1_(fprintf, values_, 0, __VA_ARGS__)
#define sprintf(...) WRUN_FORMAT_1_(sprintf, values_, 0, __VA_ARGS__)
#define snprintf(...) WRUN_FORMAT_2_(snprintf, values_, 0, __VA_ARGS__)
#define scanf(...) WRUN_FORMAT_0_(scanf, pointees_, 1, __VA_ARGS__)
#define fscanf(...) WRUN_FORMAT_1_(fscanf, pointees_, 1, __VA_ARGS__)
#define sscanf(...) WRUN_FORMAT_1_(sscanf, pointees_, 1, __VA_ARGS__)
