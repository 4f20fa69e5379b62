#pragma once
#include_next <stdlib.h>

/* glibc's header brings in uint, ulong and their kin. */
#if defined(_BSD_SOURCE) || defined(_GNU_SOURCE) || defined(_XOPEN_SOURCE) || defined(_POSIX_C_SOURCE)
#include <sys/types.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

char *getenv(const char *) __asm__("wrun_getenv");

#if defined(_BSD_SOURCE) || defined(_GNU_SOURCE)
unsigned arc4random(void);
void arc4random_buf(void *, size_t);
unsigned arc4random_uniform(unsigned);
#endif

#ifdef __cplusplus
}
#endif
