#pragma once
#include_next <malloc.h>

#ifdef __cplusplus
extern "C" {
#endif

void *memalign(size_t align, size_t size);
void *valloc(size_t size);

#ifdef __cplusplus
}
#endif
