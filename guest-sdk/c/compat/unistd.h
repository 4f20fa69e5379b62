#pragma once
#include_next <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

int getpagesize(void);
pid_t getppid(void);
uid_t getuid(void);
uid_t geteuid(void);
gid_t getgid(void);
gid_t getegid(void);
unsigned alarm(unsigned seconds);

/* These have no definition: code that can reach one does not link, and wrun says why. */
pid_t fork(void);
int execl(const char *path, const char *argument, ...);
int execlp(const char *name, const char *argument, ...);
int execv(const char *path, char *const arguments[]);
int execvp(const char *name, char *const arguments[]);
int pipe(int ends[2]);
int dup(int descriptor);
int dup2(int descriptor, int copy);

#ifdef __cplusplus
}
#endif
