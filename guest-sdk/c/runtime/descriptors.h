#pragma once
#include <limits.h>
#include <stdbool.h>

#include "kernel.h"

/* A descriptor stands for one of the host's, which its duplicates share, or for a device that the host does not have. */
struct descriptor {
  enum { CLOSED, OF_HOST, RANDOM_DEVICE, ZERO_DEVICE } kind;
  int host;
  int flags;       /* as open was given them */
  uint32_t cookie; /* of a directory: the entry that is read next */
};

/* The folder in which relative names start. */
extern const char *wrun_working_directory;

void wrun_start_descriptors(const char *working_directory);

/* Returns an open descriptor, or NULL. */
struct descriptor *wrun_descriptor(int fd);

/* Returns the host's number for a descriptor, or -1, for which the host answers EBADF. */
int wrun_host_descriptor(int fd);

/* Returns the lowest number that is free from `lowest` on, or -EMFILE. */
int wrun_free_descriptor(int lowest);

void wrun_set_descriptor(int fd, struct descriptor descriptor);

/* A name as the host takes it: relative to one of its directories. */
struct path {
  int dir;
  uint32_t length;
  char name[PATH_MAX];
};

/* Fills in a path from the arguments of a call such as openat. Returns 0 or an error. */
long wrun_resolve(struct path *path, int dir, const char *name);

#define NAME_OF(path) for_host((path).name), (path).length
#define PATH_OF(path) (path).dir, NAME_OF(path)
