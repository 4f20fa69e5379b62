/* Contiguous copies of array sections with gaps, which can outlive the call that they were made for. */
#pragma once
#include "../runtime/descriptor.h"

struct copy {
  struct copy *next;
  char *data;
  size_t size;
  char *snapshot;        /* the contents when the copy and the section last agreed; null unless tracked */
  struct copy *outer;    /* the copy that the section is itself a part of, if any */
  int users;             /* the call that it was made for, operations of MPI, and inner copies */
  bool returned;         /* that call has returned, so the program now uses the section */
  const char *pinned_by; /* the MPI call that needs the copy to be the program's own memory */
  union descriptor_storage section;
};

/* The copies whose calls have not returned, latest first. */
extern _Thread_local struct copy *wrun_f_copies;

/* The runtime calls these two around each call that it copies an argument for. `data` comes from malloc.
 * If the second returns true, the section is up to date, and `data` is no longer the caller's to free. */
struct copy *wrun_f_register_copy(void *data, const struct descriptor *section);
bool wrun_f_return_copy(void *data);

/* Returns the copy that an address lies in, or null. */
struct copy *wrun_f_find_copy(const void *address);

/* Keeps a copy, and tracks its changes, until the matching release. */
void wrun_f_retain_copy(struct copy *copy);
void wrun_f_release_copy(struct copy *copy);

/* Each carries over only the bytes that have changed on the other side, so it may be repeated at any time. */
void wrun_f_update_section(struct copy *copy);
void wrun_f_update_copy(struct copy *copy);

/* Returns the buffer that MPI is to use for an argument of mpi_f08: a copy, if the argument has gaps. */
void *wrun_f_open_section(const struct descriptor *section, bool written);
void wrun_f_close_section(void *data);
