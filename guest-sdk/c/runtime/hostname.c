#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The host sets HOSTNAME to the name of the rank's node. */
int gethostname(char *name, size_t size) {
  const char *host = getenv("HOSTNAME");
  if (!host)
    host = "localhost";
  strncpy(name, host, size);
  if (strlen(host) >= size) {
    errno = ENAMETOOLONG;
    return -1;
  }
  return 0;
}
