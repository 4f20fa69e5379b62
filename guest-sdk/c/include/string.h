#pragma once
#include_next <string.h>

/* glibc declares its own basename here, for C++ too. */
#if defined(__cplusplus) && defined(_GNU_SOURCE)
extern "C" char *basename(char *path);

extern "C++" inline const char *basename(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}
#endif
