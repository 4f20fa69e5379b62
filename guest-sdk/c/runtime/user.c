/* A rank runs as nobody, and knows of no other user. musl would read the machine's list. */
#define _GNU_SOURCE
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "kernel.h"

static struct passwd nobody = {"nobody", "", NOBODY, NOBODY, "", "/", ""};

SYSCALL0(getuid) {
  return NOBODY;
}

SYSCALL0(geteuid) {
  return NOBODY;
}

SYSCALL0(getgid) {
  return NOBODY;
}

SYSCALL0(getegid) {
  return NOBODY;
}

WEAK char *getlogin(void) {
  return nobody.pw_name;
}

WEAK struct passwd *getpwuid(uid_t user) {
  return user == NOBODY ? &nobody : NULL;
}

WEAK struct passwd *getpwnam(const char *name) {
  return strcmp(name, nobody.pw_name) == 0 ? &nobody : NULL;
}

WEAK int getpwuid_r(uid_t user, struct passwd *entry, UNUSED char *room, UNUSED size_t size, struct passwd **found) {
  *entry = nobody;
  *found = getpwuid(user) ? entry : NULL;
  return 0;
}

WEAK int getpwnam_r(const char *name, struct passwd *entry, UNUSED char *room, UNUSED size_t size, struct passwd **found) {
  *entry = nobody;
  *found = getpwnam(name) ? entry : NULL;
  return 0;
}
