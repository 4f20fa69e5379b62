#pragma once
#include_next <features.h>

/* glibc has off64_t, lseek64 and their kin in every GNU program. */
#if defined(_GNU_SOURCE) && !defined(_LARGEFILE64_SOURCE)
#define _LARGEFILE64_SOURCE 1
#endif
