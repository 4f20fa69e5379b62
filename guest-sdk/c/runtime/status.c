/* The system calls that read and set what is known about a file. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "descriptors.h"
#include "kstat.h"
#include "syscall.h"

/* The host tells no permissions or owners, so every file has the usual ones. */
static mode_t mode_of(uint8_t type) {
  switch (type) {
    case WASI_DIRECTORY:
      return S_IFDIR | 0755;
    case WASI_REGULAR_FILE:
      return S_IFREG | 0644;
    case WASI_LINK:
      return S_IFLNK | 0777;
    case WASI_CHARACTER_DEVICE:
      return S_IFCHR | 0666;
  }
  return S_IFIFO | 0600;
}

SYSCALL4(newfstatat, int, dir, const char *, name, struct kstat *, to, int, flags) {
  struct wasi_filestat file = {.type = WASI_CHARACTER_DEVICE, .links = 1};
  long status = 0;
  if (flags & AT_EMPTY_PATH && *name == '\0') {
    struct descriptor *d = wrun_descriptor(dir);
    if (!d) return -EBADF;
    if (d->kind == OF_HOST) status = wrun_status(wasi_fd_filestat_get(d->host, for_host(&file)));
  } else {
    struct path path;
    status = wrun_resolve(&path, dir, name);
    if (!status) status = wrun_status(wasi_path_filestat_get(path.dir, !(flags & AT_SYMLINK_NOFOLLOW), NAME_OF(path), for_host(&file)));
  }
  if (status) return status;
  *to = (struct kstat){
      .st_dev = file.device,
      .st_ino = file.inode,
      .st_mode = mode_of(file.type),
      .st_nlink = file.links,
      .st_uid = NOBODY,
      .st_gid = NOBODY,
      .st_size = file.size,
      .st_blksize = PAGE,
      .st_blocks = (file.size + 511) / 512,
      .st_atime_sec = file.accessed / NANOSECONDS,
      .st_atime_nsec = file.accessed % NANOSECONDS,
      .st_mtime_sec = file.modified / NANOSECONDS,
      .st_mtime_nsec = file.modified % NANOSECONDS,
      .st_ctime_sec = file.changed / NANOSECONDS,
      .st_ctime_nsec = file.changed % NANOSECONDS,
  };
  return 0;
}

static long status_of(int dir, const char *name, int flags, struct kstat *to) {
  return sys_newfstatat(dir, name, to, flags, 0, 0);
}

SYSCALL2(fstat, int, fd, struct kstat *, to) {
  return status_of(fd, "", AT_EMPTY_PATH, to);
}

/* The host tells nothing of its file systems. Linux gives this answer for one that keeps no such figures. */
SYSCALL0(statfs) {
  return -ENOSYS;
}

SYSCALL0(fstatfs) {
  return -ENOSYS;
}

/* Opening the file for writing would tell too, but a refusal would then count against the job. */
static bool is_read_only(int dir, const char *name) {
  struct wasi_fdstat status = {.inherited = WASI_MAY_WRITE};
  int fd = openat(dir, name, O_RDONLY);
  if (fd < 0) return false;
  wasi_fd_fdstat_get(wrun_host_descriptor(fd), for_host(&status));
  close(fd);
  return !(status.inherited & WASI_MAY_WRITE);
}

SYSCALL3(faccessat, int, dir, const char *, name, int, wanted) {
  struct kstat file;
  long status = status_of(dir, name, 0, &file);
  if (status) return status;
  if (wanted & W_OK && S_ISREG(file.st_mode) && is_read_only(dir, name)) return -EROFS;
  return wanted & X_OK && !(file.st_mode & S_IXUSR) ? -EACCES : 0;
}

/* musl's would start a process to ask as another user. */
WEAK int faccessat(int dir, const char *name, int wanted, UNUSED int flags) {
  return syscall(SYS_faccessat, dir, name, wanted);
}

/* A rank cannot change permissions, so this succeeds only if it would change nothing. */
static long change_mode(int dir, const char *name, int flags, mode_t mode) {
  struct kstat file;
  long status = status_of(dir, name, flags, &file);
  if (status) return status;
  return (file.st_mode ^ mode) & ~S_IFMT ? -EPERM : 0;
}

SYSCALL2(fchmod, int, fd, mode_t, mode) {
  return change_mode(fd, "", AT_EMPTY_PATH, mode);
}

SYSCALL3(fchmodat, int, dir, const char *, name, mode_t, mode) {
  return change_mode(dir, name, 0, mode);
}

SYSCALL4(fchmodat2, int, dir, const char *, name, mode_t, mode, int, flags) {
  return change_mode(dir, name, flags, mode);
}

/* The mask is only remembered: the user who runs the job decides on permissions. */
SYSCALL1(umask, mode_t, mask) {
  static mode_t current = 022;
  mode_t old = current;
  current = mask & 0777;
  return old;
}

SYSCALL4(utimensat, int, dir, const char *, name, const struct timespec *, times, int, flags) {
  enum { GIVEN = 1, NOW = 2 };
  uint64_t values[2] = {0};
  int which = 0;
  for (int i = 0; i < 2; i++) {
    if (!times || times[i].tv_nsec == UTIME_NOW) {
      which |= NOW << 2 * i;
    } else if (times[i].tv_nsec != UTIME_OMIT) {
      which |= GIVEN << 2 * i;
      values[i] = to_nanoseconds(&times[i]);
    }
  }
  if (!name) return wrun_status(wasi_fd_filestat_set_times(wrun_host_descriptor(dir), values[0], values[1], which));
  struct path path;
  long status = wrun_resolve(&path, dir, name);
  if (status) return status;
  return wrun_status(wasi_path_filestat_set_times(path.dir, !(flags & AT_SYMLINK_NOFOLLOW), NAME_OF(path), values[0], values[1], which));
}
