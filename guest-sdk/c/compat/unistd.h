#pragma once
#include_next <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

int getpagesize(void);
pid_t getppid(void);
uid_t getuid(void);
uid_t geteuid(void);

#ifdef __cplusplus
}
#endif
