/* The system calls that open, make and remove names. The host decides which names a rank may reach. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "descriptors.h"

long wrun_resolve(struct path *path, int dir, const char *name) {
  if (for_host(name) == UINT32_MAX) return -EFAULT;
  if (*name == '\0') return -ENOENT;
  bool is_absolute = *name == '/';
  const char *start = !is_absolute && dir == AT_FDCWD ? wrun_working_directory : ".";
  path->dir = is_absolute || dir == AT_FDCWD ? WASI_ROOT : wrun_host_descriptor(dir);
  size_t length = strlen(start) + 1 + strlen(name);
  if (length >= sizeof path->name) return -ENAMETOOLONG;
  stpcpy(stpcpy(stpcpy(path->name, start), "/"), name);
  path->length = length;
  return 0;
}

static long open_in_host(struct descriptor *d, int dir, const char *name) {
  struct path path;
  long status = wrun_resolve(&path, dir, name);
  if (status) return status;
  int flags = d->flags, how = 0, rights = 0, keeps = 0;
  if (flags & O_CREAT) how |= WASI_CREATE;
  if (flags & O_DIRECTORY) how |= WASI_ONLY_DIRECTORY;
  if (flags & O_EXCL) how |= WASI_EXCLUSIVE;
  if (flags & O_TRUNC) how |= WASI_TRUNCATE;
  if (!(flags & O_WRONLY)) rights |= WASI_MAY_READ;
  if (flags & (O_WRONLY | O_RDWR)) rights |= WASI_MAY_WRITE;
  if (flags & O_APPEND) keeps |= WASI_APPEND;
  if (flags & O_SYNC) keeps |= WASI_SYNC;
  return wrun_status(wasi_path_open(path.dir, !(flags & O_NOFOLLOW), NAME_OF(path), how, rights, 0, keeps, for_host(&d->host)));
}

SYSCALL3(openat, int, dir, const char *, name, int, flags) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  int fd = wrun_free_descriptor(0);
  if (fd < 0) return fd;
  if (for_host(name) == UINT32_MAX) return -EFAULT;
  if ((flags & O_TMPFILE) == O_TMPFILE) return -EOPNOTSUPP;
  struct descriptor d = {.kind = OF_HOST, .flags = flags};
  if (strcmp(name, "/dev/urandom") == 0 || strcmp(name, "/dev/random") == 0) d.kind = RANDOM_DEVICE;
  if (strcmp(name, "/dev/zero") == 0) d.kind = ZERO_DEVICE;
  long status = d.kind == OF_HOST ? open_in_host(&d, dir, name) : 0;
  if (status) return status;
  wrun_set_descriptor(fd, d);
  return fd;
}

SYSCALL2(truncate, const char *, name, off_t, size) {
  struct descriptor d = {.flags = O_WRONLY};
  long status = open_in_host(&d, AT_FDCWD, name);
  if (status) return status;
  status = wrun_status(wasi_fd_filestat_set_size(d.host, size));
  wasi_fd_close(d.host);
  return status;
}

/* A rank may make plain files only. */
SYSCALL3(mknodat, int, dir, const char *, name, mode_t, mode) {
  if (mode & S_IFMT && !S_ISREG(mode)) return -EPERM;
  struct descriptor d = {.flags = O_WRONLY | O_CREAT | O_EXCL};
  long status = open_in_host(&d, dir, name);
  return status ? status : wrun_status(wasi_fd_close(d.host));
}

SYSCALL2(mkdirat, int, dir, const char *, name) {
  struct path path;
  long status = wrun_resolve(&path, dir, name);
  return status ? status : wrun_status(wasi_path_create_directory(PATH_OF(path)));
}

SYSCALL3(unlinkat, int, dir, const char *, name, int, flags) {
  struct path path;
  long status = wrun_resolve(&path, dir, name);
  if (status) return status;
  return wrun_status(flags & AT_REMOVEDIR ? wasi_path_remove_directory(PATH_OF(path)) : wasi_path_unlink_file(PATH_OF(path)));
}

SYSCALL5(renameat2, int, old_dir, const char *, old_name, int, new_dir, const char *, new_name, int, flags) {
  struct path from, to;
  long status = flags ? -EINVAL : wrun_resolve(&from, old_dir, old_name);
  if (!status) status = wrun_resolve(&to, new_dir, new_name);
  return status ? status : wrun_status(wasi_path_rename(PATH_OF(from), PATH_OF(to)));
}

SYSCALL4(linkat, int, old_dir, const char *, old_name, int, new_dir, const char *, new_name) {
  struct path from, to;
  long status = wrun_resolve(&from, old_dir, old_name);
  if (!status) status = wrun_resolve(&to, new_dir, new_name);
  return status ? status : wrun_status(wasi_path_link(from.dir, 0, NAME_OF(from), PATH_OF(to)));
}

SYSCALL3(symlinkat, const char *, target, int, dir, const char *, name) {
  struct path path;
  long status = wrun_resolve(&path, dir, name);
  return status ? status : wrun_status(wasi_path_symlink(for_host(target), strlen(target), PATH_OF(path)));
}

SYSCALL4(readlinkat, int, dir, const char *, name, char *, to, size_t, size) {
  struct path path;
  struct wasi_filestat file;
  long status = wrun_resolve(&path, dir, name);
  /* realpath asks this of every folder on the way to a grant, and of those a rank may learn only the type. */
  if (!status) status = wrun_status(wasi_path_filestat_get(path.dir, 0, NAME_OF(path), for_host(&file)));
  if (status) return status;
  if (file.type != WASI_LINK) return -EINVAL;
  uint32_t used = 0;
  status = wrun_status(wasi_path_readlink(PATH_OF(path), for_host(to), at_most_32_bits(size), for_host(&used)));
  return status ? status : used;
}

/* Gives one entry a call. musl's buffer holds the longest. */
SYSCALL2(getdents64, int, fd, struct dirent *, entry) {
  static const unsigned char types[8] = {[WASI_DIRECTORY] = DT_DIR, [WASI_REGULAR_FILE] = DT_REG, [WASI_LINK] = DT_LNK};
  struct descriptor *d = wrun_descriptor(fd);
  if (!d) return -EBADF;
  struct {
    struct wasi_dirent head;
    char name[NAME_MAX];
  } found;
  uint32_t used = 0;
  long status = wrun_status(wasi_fd_readdir(wrun_host_descriptor(fd), for_host(&found), sizeof found, d->cookie, for_host(&used)));
  if (status || used == 0) return status;
  d->cookie = found.head.next;
  entry->d_ino = found.head.inode;
  entry->d_off = found.head.next;
  entry->d_reclen = (offsetof(struct dirent, d_name) + found.head.length + 8) & -8;
  entry->d_type = types[found.head.type & 7];
  *(char *)mempcpy(entry->d_name, found.name, found.head.length) = '\0';
  return entry->d_reclen;
}

SYSCALL2(getcwd, char *, to, size_t, size) {
  size_t needed = strlen(wrun_working_directory) + 1;
  if (needed > size) return -ERANGE;
  memcpy(to, wrun_working_directory, needed);
  return needed;
}

/* Writes an absolute name without ".", ".." and doubled slashes, as the host reads it. */
static void clean(char *to, char *name) {
  char *end = to;
  for (char *rest, *part = strtok_r(name, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
    if (strcmp(part, "..") == 0) {
      end = memrchr(to, '/', end - to) ?: to;
    } else if (strcmp(part, ".") != 0) {
      end = stpcpy(stpcpy(end, "/"), part);
    }
  }
  strcpy(end, end == to ? "/" : "");
}

SYSCALL1(chdir, const char *, name) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  static char entered[PATH_MAX];
  struct path path;
  struct wasi_filestat file;
  long status = wrun_resolve(&path, AT_FDCWD, name);
  if (!status) status = wrun_status(wasi_path_filestat_get(path.dir, 1, NAME_OF(path), for_host(&file)));
  if (status) return status;
  if (file.type != WASI_DIRECTORY) return -ENOTDIR;
  clean(entered, path.name);
  wrun_working_directory = entered;
  return 0;
}

/* musl reads time zones and locales through this. A rank has none of the machine's, and should not be told that it was refused one. */
const unsigned char *__map_file(UNUSED const char *name, UNUSED size_t *size) {
  return NULL;
}
