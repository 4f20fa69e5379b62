/* mmap and its kin. A mapping is a block of the heap: zeros, or a copy of part of a file. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "descriptors.h"

struct mapping {
  struct mapping *next;
  char *start;
  size_t size;
  size_t unmapped; /* bytes so far. The block is freed once that is all of it. */
  bool is_anonymous;
};

static struct mapping *mappings;

static size_t whole_pages(size_t size) {
  return (size + PAGE - 1) & -PAGE;
}

static long copy_file(char *to, size_t size, int fd, off_t offset) {
  for (size_t done = 0; done < size;) {
    ssize_t count = pread(fd, to + done, size - done, offset + done);
    if (count <= 0) return count < 0 ? -errno : 0;
    done += count;
  }
  return 0;
}

SYSCALL6(mmap, void *, hint, size_t, size, int, protection, int, flags, int, fd, off_t, offset) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  if (size == 0 || flags & MAP_FIXED) return -EINVAL;
  bool is_anonymous = flags & MAP_ANONYMOUS;
  /* Stores to a copy would never reach the file. */
  if (!is_anonymous && flags & MAP_SHARED && protection & PROT_WRITE) return -ENODEV;
  struct mapping *m = malloc(sizeof *m);
  char *start = m ? wrun_allocate_zeros(whole_pages(size), PAGE) : NULL;
  long status = start ? 0 : -ENOMEM;
  if (start && !is_anonymous) status = copy_file(start, whole_pages(size), fd, offset);
  if (status) {
    free(start);
    free(m);
    return status;
  }
  *m = (struct mapping){.next = mappings, .start = start, .size = whole_pages(size), .is_anonymous = is_anonymous};
  mappings = m;
  return (long)start;
}

/* Returns the link to the mapping that holds all of a range, or to NULL. */
static struct mapping **find(const char *start, size_t size) {
  struct mapping **link = &mappings;
  while (*link && (start < (*link)->start || start + size > (*link)->start + (*link)->size)) link = &(*link)->next;
  return link;
}

SYSCALL2(munmap, char *, start, size_t, size) {
  WRUN_GUARDED_BY(wrun_kernel_guard);
  struct mapping **link = find(start, size);
  struct mapping *m = *link;
  if (!m || size == 0 || (size_t)start % PAGE != 0) return -EINVAL;
  m->unmapped += whole_pages(size);
  if (m->unmapped < m->size) return 0;
  *link = m->next;
  free(m->start);
  free(m);
  return 0;
}

SYSCALL3(madvise, char *, start, size_t, size, int, advice) {
  if (advice != MADV_DONTNEED) return 0;
  /* Programs count on this one to clear memory. */
  struct mapping *m = *find(start, size);
  if (!m) return -EINVAL;
  if (m->is_anonymous) memset(start, 0, size);
  return 0;
}

/* Every page can be read and written, and nothing can change that. */
SYSCALL3(mprotect, void *, start, size_t, size, int, protection) {
  return (protection & (PROT_READ | PROT_WRITE)) == (PROT_READ | PROT_WRITE) ? 0 : -ENOTSUP;
}

/* No mapping has stores that belong in a file. */
SYSCALL0(msync) {
  return 0;
}
