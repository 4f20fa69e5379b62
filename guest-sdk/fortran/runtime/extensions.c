/* Procedures that gfortran has built in and old programs use. Those about time are in time.c.
 * A status is 0, or the value of errno. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"

EXTENSION int iargc_(void) { return RUNTIME(ArgumentCount)(); }

EXTENSION void getarg_(const int *number, char *value, size_t length) {
  struct descriptor d = {.base = value, .element_size = length, .type = TYPE_CHARACTER1};
  RUNTIME(GetCommandArgument)(*number, &d, NULL, NULL, NULL, 0);
}

EXTENSION int ierrno_(void) { return errno; }

int RUNTIME(GetPID)(void) { return getpid(); }
int RUNTIME(GetUID)(void) { return getuid(); }
int RUNTIME(GetGID)(void) { return getgid(); }

void *RUNTIME(Malloc)(size_t bytes) { return malloc(bytes); }
void RUNTIME(Free)(void *block) { free(block); }

static int status_of(int result) { return result == 0 ? 0 : errno; }

int RUNTIME(Hostnm)(const struct descriptor *name, UNUSED_SOURCE) {
  char text[HOST_NAME_MAX + 1] = "";
  int status = status_of(gethostname(text, sizeof text));
  return wrun_f_set_text(name, text) ? status : ENAMETOOLONG;
}

int RUNTIME(GetCwd)(const struct descriptor *path, UNUSED_SOURCE) {
  char text[PATH_MAX];
  if (!getcwd(text, sizeof text))
    return errno;
  return wrun_f_set_text(path, text) ? 0 : ERANGE;
}

int RUNTIME(PutEnv)(const char *setting, size_t length, UNUSED_SOURCE) {
  return status_of(putenv(wrun_f_path(setting, length))); /* the environment keeps the string */
}

int RUNTIME(Unlink)(const char *name, size_t length, UNUSED_SOURCE) {
  char *path = wrun_f_path(name, length);
  int status = status_of(unlink(path));
  free(path);
  return status;
}

void RUNTIME(Rename)(const struct descriptor *from, const struct descriptor *to, const struct descriptor *status,
                     UNUSED_SOURCE) {
  char *old_path = wrun_f_path(from->base, from->element_size);
  char *new_path = wrun_f_path(to->base, to->element_size);
  int result = status_of(rename(old_path, new_path));
  free(old_path);
  free(new_path);
  if (is_present(status))
    store_integer(status->base, status->element_size, result);
}

EXTENSION int access_(const char *name, const char *mode, size_t name_length, size_t mode_length) {
  int wanted = F_OK;
  for (size_t i = 0; i < mode_length; i++) {
    if (mode[i] == 'r' || mode[i] == 'R')
      wanted |= R_OK;
    else if (mode[i] == 'w' || mode[i] == 'W')
      wanted |= W_OK;
    else if (mode[i] == 'x' || mode[i] == 'X')
      wanted |= X_OK;
    else if (mode[i] != ' ')
      return -1;
  }
  char *path = wrun_f_path(name, name_length);
  int status = status_of(access(path, wanted));
  free(path);
  return status;
}

/* RAND, IRAND and SRAND: Park and Miller's generator, with gfortran's seeds. */
static uint64_t rand_state = 1;

static void restart_rand(int seed) { rand_state = seed ? seed : 123459876; }

EXTENSION void srand_(const int *seed) { restart_rand(*seed); }

/* A flag of 1 restarts the sequence, and any other but 0 is a new seed. */
int RUNTIME(Irand)(const int *flag) {
  if (flag && *flag)
    restart_rand(*flag == 1 ? 0 : *flag);
  rand_state = 16807 * rand_state % INT32_MAX;
  return rand_state;
}

float RUNTIME(Rand)(const int *flag, UNUSED_SOURCE) { return ((RUNTIME(Irand)(flag) - 1) >> 9) * 0x1p-22f; }
