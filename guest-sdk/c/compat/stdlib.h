#pragma once
#include_next <stdlib.h>

/* For the results of system and pclose. */
#ifndef WEXITSTATUS
#define WEXITSTATUS(status) (((status) >> 8) & 0xff)
#define WIFEXITED(status) (((status) & 0x7f) == 0)
#endif

#if defined(_BSD_SOURCE) || defined(_GNU_SOURCE) || defined(_XOPEN_SOURCE) || defined(_POSIX_C_SOURCE)
/* glibc's header brings in uint, ulong and their kin. */
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

int mkstemp(char *name);
char *mkdtemp(char *name);
void *valloc(size_t size);

#ifdef __cplusplus
}
#endif
#endif
