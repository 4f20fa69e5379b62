/* The calls of WASI preview 1 that the system calls are made of. Their addresses and sizes have 32 bits. */
#pragma once
#include <stdint.h>

typedef uint32_t wasi_pointer;

#define WASI(name, ...) \
  __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) int wasi_##name(__VA_ARGS__)

/* A path is a directory's descriptor, and the address and length of a name within it. */
#define WASI_PATH int, wasi_pointer, uint32_t

WASI(args_get, wasi_pointer starts, wasi_pointer text);
WASI(args_sizes_get, wasi_pointer count, wasi_pointer size);
WASI(environ_get, wasi_pointer starts, wasi_pointer text);
WASI(environ_sizes_get, wasi_pointer count, wasi_pointer size);
WASI(clock_time_get, int clock, uint64_t precision, wasi_pointer time);
WASI(poll_oneoff, wasi_pointer subscriptions, wasi_pointer events, uint32_t count, wasi_pointer stored);
WASI(random_get, wasi_pointer to, uint32_t size);
WASI(sched_yield, void);

WASI(fd_allocate, int fd, int64_t offset, int64_t size);
WASI(fd_close, int fd);
WASI(fd_fdstat_get, int fd, wasi_pointer status);
WASI(fd_fdstat_set_flags, int fd, int flags);
WASI(fd_filestat_get, int fd, wasi_pointer status);
WASI(fd_filestat_set_size, int fd, int64_t size);
WASI(fd_filestat_set_times, int fd, uint64_t accessed, uint64_t modified, int which);
WASI(fd_pread, int fd, wasi_pointer vectors, uint32_t count, int64_t offset, wasi_pointer moved);
WASI(fd_pwrite, int fd, wasi_pointer vectors, uint32_t count, int64_t offset, wasi_pointer moved);
WASI(fd_read, int fd, wasi_pointer vectors, uint32_t count, wasi_pointer moved);
WASI(fd_readdir, int fd, wasi_pointer to, uint32_t size, uint64_t cookie, wasi_pointer used);
WASI(fd_seek, int fd, int64_t offset, int whence, wasi_pointer position);
WASI(fd_sync, int fd);
WASI(fd_write, int fd, wasi_pointer vectors, uint32_t count, wasi_pointer moved);

WASI(path_create_directory, WASI_PATH);
WASI(path_filestat_get, int dir, int follow, wasi_pointer name, uint32_t length, wasi_pointer status);
WASI(path_filestat_set_times, int dir, int follow, wasi_pointer name, uint32_t length, uint64_t accessed, uint64_t modified, int which);
WASI(path_link, int dir, int follow, wasi_pointer name, uint32_t length, WASI_PATH);
WASI(path_open, int dir, int follow, wasi_pointer name, uint32_t length, int how, uint64_t rights, uint64_t inherited, int flags,
     wasi_pointer fd);
WASI(path_readlink, WASI_PATH, wasi_pointer to, uint32_t size, wasi_pointer used);
WASI(path_remove_directory, WASI_PATH);
WASI(path_rename, WASI_PATH, WASI_PATH);
WASI(path_symlink, wasi_pointer target, uint32_t length, WASI_PATH);
WASI(path_unlink_file, WASI_PATH);

__attribute__((import_module("wasi_snapshot_preview1"), import_name("proc_exit"))) _Noreturn void wasi_proc_exit(int status);

enum { WASI_ROOT = 3 }; /* the descriptor of "/" */
enum { WASI_REALTIME, WASI_MONOTONIC, WASI_PROCESS_TIME, WASI_THREAD_TIME };
enum { WASI_CHARACTER_DEVICE = 2, WASI_DIRECTORY, WASI_REGULAR_FILE, WASI_LINK = 7 };
enum { WASI_CREATE = 1, WASI_ONLY_DIRECTORY = 2, WASI_EXCLUSIVE = 4, WASI_TRUNCATE = 8 };
enum { WASI_APPEND = 1, WASI_SYNC = 16 };
enum { WASI_MAY_READ = 1 << 1, WASI_MAY_SEEK = 1 << 2, WASI_MAY_WRITE = 1 << 6 };
enum { WASI_CLOCK_EVENT, WASI_READ_EVENT, WASI_WRITE_EVENT };

struct wasi_vector {
  wasi_pointer start;
  uint32_t size;
};

struct wasi_fdstat {
  uint8_t type;
  uint16_t flags;
  uint64_t rights, inherited;
};

struct wasi_filestat {
  uint64_t device, inode;
  uint8_t type;
  uint64_t links, size, accessed, modified, changed;
};

struct wasi_dirent {
  uint64_t next, inode;
  uint32_t length;
  uint8_t type;
};

struct wasi_subscription {
  uint64_t tag;
  uint8_t kind;
  _Alignas(8) uint32_t clock_or_fd;
  uint64_t time, precision;
  uint16_t is_absolute;
};

struct wasi_event {
  uint64_t tag;
  uint16_t error;
  uint8_t kind;
  uint64_t bytes, flags;
};
