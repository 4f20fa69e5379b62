/* The system calls that read, write and size an open file. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "descriptors.h"

enum direction { READING, WRITING };
enum { AT_POSITION = -1 }; /* in place of an offset */

static long use_device(const struct descriptor *d, enum direction direction, const struct iovec *vectors, int count) {
  long total = 0;
  for (const struct iovec *v = vectors; v < vectors + count; v++) {
    total += v->iov_len;
    if (direction == WRITING || v->iov_len == 0) continue;
    if (d->kind == ZERO_DEVICE) {
      memset(v->iov_base, 0, v->iov_len);
    } else if (wasi_random_get(for_host(v->iov_base), at_most_32_bits(v->iov_len)) != 0) {
      return -EFAULT;
    }
  }
  return total;
}

static long transfer(enum direction direction, int fd, const struct iovec *vectors, int count, off_t offset) {
  struct descriptor *d = wrun_descriptor(fd);
  if (!d) return -EBADF;
  if (count < 0 || count > IOV_MAX) return -EINVAL;
  if (d->kind != OF_HOST) return use_device(d, direction, vectors, count);

  struct wasi_vector narrow[count + 1];
  for (int i = 0; i < count; i++) narrow[i] = (struct wasi_vector){for_host(vectors[i].iov_base), at_most_32_bits(vectors[i].iov_len)};
  uint32_t moved = 0;
  wasi_pointer list = for_host(narrow), result = for_host(&moved);
  int error;
  if (offset == AT_POSITION) {
    error = direction == READING ? wasi_fd_read(d->host, list, count, result) : wasi_fd_write(d->host, list, count, result);
  } else {
    error = direction == READING ? wasi_fd_pread(d->host, list, count, offset, result) : wasi_fd_pwrite(d->host, list, count, offset, result);
  }
  return error ? wrun_status(error) : moved;
}

static long transfer_at(enum direction direction, int fd, const struct iovec *vectors, int count, off_t offset) {
  return offset < 0 ? -EINVAL : transfer(direction, fd, vectors, count, offset);
}

SYSCALL3(read, int, fd, void *, to, size_t, size) {
  return transfer(READING, fd, &(struct iovec){to, size}, 1, AT_POSITION);
}

SYSCALL3(write, int, fd, void *, from, size_t, size) {
  return transfer(WRITING, fd, &(struct iovec){from, size}, 1, AT_POSITION);
}

SYSCALL3(readv, int, fd, const struct iovec *, vectors, int, count) {
  return transfer(READING, fd, vectors, count, AT_POSITION);
}

SYSCALL3(writev, int, fd, const struct iovec *, vectors, int, count) {
  return transfer(WRITING, fd, vectors, count, AT_POSITION);
}

SYSCALL4(pread64, int, fd, void *, to, size_t, size, off_t, offset) {
  return transfer_at(READING, fd, &(struct iovec){to, size}, 1, offset);
}

SYSCALL4(pwrite64, int, fd, void *, from, size_t, size, off_t, offset) {
  return transfer_at(WRITING, fd, &(struct iovec){from, size}, 1, offset);
}

SYSCALL4(preadv, int, fd, const struct iovec *, vectors, int, count, off_t, offset) {
  return transfer_at(READING, fd, vectors, count, offset);
}

SYSCALL4(pwritev, int, fd, const struct iovec *, vectors, int, count, off_t, offset) {
  return transfer_at(WRITING, fd, vectors, count, offset);
}

/* Copies some of the bytes asked for, as Linux may too. An offset that is given moves on in place of the file's position. */
static long copy_part(int from, off_t *from_offset, int to, off_t *to_offset, size_t size) {
  char buffer[64 << 10];
  struct iovec part = {buffer, size < sizeof buffer ? size : sizeof buffer};
  long moved = transfer(READING, from, &part, 1, from_offset ? *from_offset : AT_POSITION);
  if (moved <= 0) return moved;
  part.iov_len = moved;
  moved = transfer(WRITING, to, &part, 1, to_offset ? *to_offset : AT_POSITION);
  if (moved > 0 && from_offset) *from_offset += moved;
  if (moved > 0 && to_offset) *to_offset += moved;
  return moved;
}

SYSCALL5(copy_file_range, int, from, off_t *, from_offset, int, to, off_t *, to_offset, size_t, size) {
  return copy_part(from, from_offset, to, to_offset, size);
}

SYSCALL4(sendfile, int, to, int, from, off_t *, offset, size_t, size) {
  return copy_part(from, offset, to, NULL, size);
}

SYSCALL3(lseek, int, fd, off_t, offset, int, whence) {
  struct descriptor *d = wrun_descriptor(fd);
  if (!d) return -EBADF;
  if (d->kind != OF_HOST) return 0;
  int64_t position = 0;
  long status = wrun_status(wasi_fd_seek(d->host, offset, whence, for_host(&position)));
  if (status == -EISDIR && whence == SEEK_SET) { /* as for rewinddir */
    d->cookie = offset;
    return offset;
  }
  return status ? status : position;
}

SYSCALL1(fsync, int, fd) {
  return wrun_status(wasi_fd_sync(wrun_host_descriptor(fd)));
}

SYSCALL1(fdatasync, int, fd) {
  return wrun_status(wasi_fd_sync(wrun_host_descriptor(fd)));
}

SYSCALL2(ftruncate, int, fd, off_t, size) {
  return wrun_status(wasi_fd_filestat_set_size(wrun_host_descriptor(fd), size));
}

SYSCALL4(fallocate, int, fd, int, mode, off_t, offset, off_t, size) {
  return mode ? -EOPNOTSUPP : wrun_status(wasi_fd_allocate(wrun_host_descriptor(fd), offset, size));
}

/* Advice, which a system is free to ignore. */
SYSCALL1(fadvise64, int, fd) {
  return wrun_descriptor(fd) ? 0 : -EBADF;
}
