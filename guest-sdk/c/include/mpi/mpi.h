/* Debian has the header under this name too. */
#include <mpi.h>
