#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel.h"

/* By WASI's number. The host gives no others. */
static const unsigned char linux_errors[] = {
    [2] = EACCES,  [6] = EAGAIN,     [8] = EBADF,         [10] = EBUSY,    [19] = EDQUOT,  [20] = EEXIST,
    [21] = EFAULT, [22] = EFBIG,     [27] = EINTR,        [28] = EINVAL,   [31] = EISDIR,  [32] = ELOOP,
    [33] = EMFILE, [34] = EMLINK,    [37] = ENAMETOOLONG, [41] = ENFILE,   [44] = ENOENT,  [48] = ENOMEM,
    [51] = ENOSPC, [54] = ENOTDIR,   [55] = ENOTEMPTY,    [57] = ENOTSOCK, [58] = ENOTSUP, [60] = ENXIO,
    [61] = EOVERFLOW, [63] = EPERM,  [69] = EROFS,        [70] = ESPIPE,   [74] = ETXTBSY, [75] = EXDEV,
};

long wrun_status(int wasi_error) {
  if (wasi_error == 0) return 0;
  if ((size_t)wasi_error >= sizeof linux_errors || linux_errors[wasi_error] == 0) return -EIO;
  return -linux_errors[wasi_error];
}

_Noreturn void wrun_abort_with(const char *message) {
  write(STDERR_FILENO, message, strlen(message));
  abort();
}
