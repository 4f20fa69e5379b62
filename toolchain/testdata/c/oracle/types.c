/* The sizes, limits and error numbers of 64-bit Linux. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

#define NAME(type) _Generic((type)0, int: "int", unsigned: "unsigned", long: "long", unsigned long: "unsigned long", default: "other")
#define SHOW(type) printf(#type " %zu %zu %s\n", sizeof(type), _Alignof(type), NAME(type))

int main(int argc, char **argv) {
  SHOW(long);
  SHOW(void *);
  SHOW(size_t);
  SHOW(ssize_t);
  SHOW(ptrdiff_t);
  SHOW(intptr_t);
  SHOW(int64_t);
  SHOW(uint64_t);
  SHOW(intmax_t);
  SHOW(off_t);
  SHOW(time_t);
  SHOW(clock_t);
  SHOW(pid_t);
  SHOW(wchar_t);
  SHOW(long double);
  SHOW(__int128);
  printf("%ld %zu %d %d %s\n", LONG_MAX, SIZE_MAX, RAND_MAX, CHAR_MIN, PRId64);
  printf("%d %d %d %d %d %d\n", ENOENT, EACCES, EINVAL, ERANGE, ENOSYS, EEXIST);
  printf("%d %d %d %d\n", O_CREAT, O_APPEND, SIGUSR1, SIGTERM);

  long sum = 0;
  for (long i = 1; i <= 100000 * argc; i++)
    sum += i;
  printf("%ld\n", sum);
  unsigned long long a = 123456789012345ULL * argc;
  printf("%llu\n", (unsigned long long)((unsigned __int128)a * a % (1000000000000000003ULL + argc)));

  /* Each argument has a slot of its own, whatever the directive says. */
  printf("%d %d %s %d\n", strlen("four"), 5, "text", sum);
  if (!fopen("missing", "r"))
    printf("%d %s\n", errno, strerror(errno));
  return argv[1] != NULL;
}
