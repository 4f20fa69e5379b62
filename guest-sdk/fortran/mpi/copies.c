/* MPI takes buffers without gaps, so a section with gaps is copied: by flang's code under mpif.h and the mpi
 * module, and here under mpi_f08. Such a copy would be freed when the call returns, which is too soon for a
 * nonblocking operation. So every copy is registered here, and an operation retains the one that it uses.
 *
 * Copying all of it back later would undo what the program, or another operation, has meanwhile stored in the
 * rest of the section. So a retained copy has a snapshot, and only bytes that differ from that are copied.
 * This needs no knowledge of counts and datatypes. */
#include "copies.h"

#include <string.h>

#include "../../c/check.h"
#include "support.h"

_Thread_local struct copy *wrun_f_copies;

struct copy *wrun_f_register_copy(void *data, const struct descriptor *section) {
  size_t header = offsetof(struct copy, section);
  struct copy *copy = wrun_f_mpi_allocate(sizeof *copy);
  memset(copy, 0, header);
  memcpy(&copy->section, section, descriptor_size(section));
  copy->data = data;
  copy->size = element_count(section) * section->element_size;
  copy->users = 1;
  copy->next = wrun_f_copies;
  wrun_f_copies = copy;
  return copy;
}

struct copy *wrun_f_find_copy(const void *address) {
  for (struct copy *copy = wrun_f_copies; copy; copy = copy->next) {
    if ((uintptr_t)address - (uintptr_t)copy->data < copy->size)
      return copy;
  }
  return NULL;
}

/* A byte that MPI sets to what it held before is not copied, so the checker would never see it being set. */
static void count_as_set(const struct descriptor *section) {
  if (!wrun_is_checked())
    return;
  struct cursor cursor;
  cursor_start(&cursor, section);
  for (size_t left = element_count(section); left > 0; left--) {
    wrun_check(WRUN_COUNT_AS_SET, cursor.element, section->element_size, NULL);
    cursor_advance(&cursor);
  }
}

void wrun_f_retain_copy(struct copy *copy) {
  while (copy) {
    copy->users++;
    if (!copy->snapshot) {
      /* Taken from the section, because MPI may have written to the copy already. */
      copy->snapshot = wrun_f_mpi_allocate(copy->size);
      count_as_set(&copy->section.descriptor);
      wrun_f_gather(copy->snapshot, &copy->section.descriptor);
    }
    if (copy->outer)
      return;
    copy->outer = wrun_f_find_copy(copy->section.descriptor.base);
    copy = copy->outer;
  }
}

void wrun_f_release_copy(struct copy *copy) {
  while (copy) {
    copy->users--;
    if (copy->users > 0)
      return;
    struct copy *outer = copy->outer;
    free(copy->data);
    free(copy->snapshot);
    free(copy);
    copy = outer;
  }
}

#define INLINE static inline __attribute__((always_inline))

/* The host may be writing to `from`, so each of its bytes is read once. */
INLINE void carry_bytes(char *to, const volatile char *from, char *snapshot, size_t size) {
  for (size_t i = 0; i < size; i++) {
    char byte = from[i];
    if (byte != snapshot[i]) {
      to[i] = byte;
      snapshot[i] = byte;
    }
  }
}

typedef uint32_t __attribute__((aligned(1), may_alias)) word;

/* As carry_bytes, a word at a time where only one side has changed. */
INLINE void carry_changes(char *to, const char *from, char *snapshot, size_t size) {
  size_t i = 0;
  for (; i + sizeof(word) <= size; i += sizeof(word)) {
    word now = *(const volatile word *)(from + i);
    word before = *(word *)(snapshot + i);
    if (now == before)
      continue;
    if (*(word *)(to + i) == before) {
      *(word *)(to + i) = now;
      *(word *)(snapshot + i) = now;
    } else {
      carry_bytes(to + i, from + i, snapshot + i, sizeof(word));
    }
  }
  carry_bytes(to + i, from + i, snapshot + i, size - i);
}

enum direction { TO_SECTION, TO_COPY };

/* This reads the buffers of unfinished operations on purpose. The name keeps that from the race checker. */
__attribute__((noinline)) static void wrun_unrecorded_carry(struct copy *copy, enum direction direction) {
  const struct descriptor *section = &copy->section.descriptor;
  size_t size = section->element_size;
  struct cursor cursor;
  cursor_start(&cursor, section);
  for (size_t offset = 0; offset < copy->size; offset += size) {
    char *to = direction == TO_SECTION ? cursor.element : copy->data + offset;
    char *from = direction == TO_SECTION ? copy->data + offset : cursor.element;
    carry_changes(to, from, copy->snapshot + offset, size);
    cursor_advance(&cursor);
  }
}

void wrun_f_update_section(struct copy *copy) {
  for (; copy && copy->returned; copy = copy->outer)
    wrun_unrecorded_carry(copy, TO_SECTION);
}

void wrun_f_update_copy(struct copy *copy) {
  /* From the outermost inwards. A recursive call would replace the user's line in reports. */
  struct copy *updated = NULL;
  while (copy->returned && updated != copy) {
    struct copy *next = copy;
    while (next->outer && next->outer->returned && next->outer != updated)
      next = next->outer;
    wrun_unrecorded_carry(next, TO_COPY);
    updated = next;
  }
}

bool wrun_f_return_copy(void *data) {
  struct copy **link = &wrun_f_copies;
  while (*link && (*link)->data != data)
    link = &(*link)->next;
  struct copy *copy = *link;
  if (!copy)
    return false;
  *link = copy->next;

  if (!copy->snapshot) {
    free(copy);
    return false;
  }
  if (copy->pinned_by)
    wrun_f_mpi_refuse("%s cannot take an array section with gaps: give it a contiguous array", copy->pinned_by);
  copy->returned = true;
  wrun_unrecorded_carry(copy, TO_SECTION);
  wrun_f_release_copy(copy);
  return true;
}

void *wrun_f_open_section(const struct descriptor *section, bool written) {
  size_t size = element_count(section) * section->element_size;
  char *data = wrun_f_mpi_allocate(size);
  wrun_f_gather(data, section);
  struct copy *copy = wrun_f_register_copy(data, section);
  if (written) {
    count_as_set(section);
    copy->snapshot = wrun_f_mpi_allocate(size);
    memcpy(copy->snapshot, data, size);
  }
  return data;
}

void wrun_f_close_section(void *data) {
  if (!wrun_f_return_copy(data))
    free(data);
}
