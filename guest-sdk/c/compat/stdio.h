#pragma once
/* wasi-libc marks its tmpfile as missing. */
#define tmpfile wasi_tmpfile_
#include_next <stdio.h>
#undef tmpfile

#ifdef __cplusplus
extern "C" {
#endif

FILE *popen(const char *command, const char *mode);
int pclose(FILE *stream);
FILE *tmpfile(void);
void flockfile(FILE *stream);
void funlockfile(FILE *stream);

#ifdef __cplusplus
}
#endif
