#pragma once
#include_next <malloc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define M_TRIM_THRESHOLD (-1)
#define M_TOP_PAD (-2)
#define M_MMAP_THRESHOLD (-3)
#define M_MMAP_MAX (-4)
int mallopt(int option, int value);
int malloc_trim(size_t keep);

#ifdef __cplusplus
}
#endif
