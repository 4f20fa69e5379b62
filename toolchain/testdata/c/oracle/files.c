/* Descriptors, names and users. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
  int fd = 0;
  for (int i = 0; i < 20; i++) {
    char name[16];
    sprintf(name, "file%02d.txt", i);
    fd = open(name, O_CREAT | O_RDWR | O_EXCL, 0644);
    dprintf(fd, "%d", i);
  }
  char text[8] = "";
  int copy = dup2(fd, 100);
  close(fd);
  long count = pread(copy, text, sizeof text, 0);
  printf("%d %ld %s %d\n", copy, count, text, dup(copy) == fd);
  off64_t end = lseek64(copy, 0, SEEK_END);
  printf("%ld %d\n", end, open("file00.txt", O_CREAT | O_EXCL, 0644) < 0 && errno == EEXIST);

  glob_t found;
  if (glob("file1[0-2].*", 0, NULL, &found) == 0)
    printf("%zu %s\n", found.gl_pathc, found.gl_pathv[2]);
  printf("%d %d\n", faccessat(AT_FDCWD, "file03.txt", R_OK, AT_EACCESS), access("none", F_OK));

  struct rlimit stack;
  printf("%d %d %d\n", getrlimit(RLIMIT_STACK, &stack), getpwuid(getuid()) != NULL, arc4random_uniform(7) < 7);
}
