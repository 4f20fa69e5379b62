#pragma once
#include <signal.h>
#include <stdlib.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Like fork, these have no definition. */
pid_t wait(int *status);
pid_t waitpid(pid_t child, int *status, int options);

#ifdef __cplusplus
}
#endif
