/* One-sided calls on windows that are mapped into this rank, and the commonest queries, without leaving wasm.
 *
 * The host lists a target or a communicator once a call on it has passed every check, and takes it out when
 * that no longer holds. Whatever is not plainly right goes to the host, which alone reports errors.
 * docs/abi.md gives the layout. */
#include "imports.h"

enum { TARGETS = 256, COMMUNICATORS = 16, FIRST_TYPE = 0x200, TYPES = 256, COMPLETIONS_A_TURN = 64 };
enum { MOST_BYTES = 32768 }; /* the host copies more than this faster */
enum { TRANSFERS = 1, PASSIVE = 2, INTEGERS = 4, REALS = 8 }; /* what a target allows; 0 in a free entry */
enum { SIZE = 0x3f, INTEGER = 0x40, REAL = 0x80 }; /* parts of a type's entry; 0 for a type with gaps */

/* An entry has fields of 32 bits. Each load costs a check of its address, so they are read in pairs. */
struct target {
  uint64_t win_and_rank, base_and_size, unit_and_allows;
  uint32_t used, padding;
};

struct communicator {
  uint32_t handle;
  int32_t rank, size; /* the size is 0 in a free entry */
  uint32_t padding;
};

static struct {
  struct target targets[TARGETS];
  uint8_t types[TYPES];
  uint32_t memory_size; /* at most the true size */
  uint32_t is_quiet;    /* no message waits for this rank; other ranks clear it */
  struct communicator communicators[COMMUNICATORS];
} shortcut;

static unsigned completions;

__attribute__((export_name("wrun_shortcut"))) void *wrun_shortcut(void) { return &shortcut; }

#define INLINE static inline __attribute__((always_inline))

INLINE struct target *slot(MPI_Win win, int rank) {
  return &shortcut.targets[((uintptr_t)win * 61 + (unsigned)rank) % TARGETS];
}

INLINE uint64_t first(uint64_t pair) { return (uint32_t)pair; }
INLINE uint64_t second(uint64_t pair) { return pair >> 32; }

/* Whether an entry is that of a target, and has a flag. */
INLINE int allows(const struct target *t, MPI_Win win, int rank, unsigned flag) {
  uint64_t key = t->win_and_rank;
  return first(key) == (uintptr_t)win && second(key) == (unsigned)rank && second(t->unit_and_allows) & flag;
}

INLINE unsigned type_entry(MPI_Datatype type) {
  uintptr_t index = (uintptr_t)type - FIRST_TYPE;
  return index < TYPES ? shortcut.types[index] : 0;
}

/* The answer counts only once something is listed. The memory is then larger than any transfer. */
INLINE int in_memory(const void *p, uint64_t bytes) {
  return (uintptr_t)p >= WRUN_NULL_GUARD && (uintptr_t)p <= shortcut.memory_size - bytes;
}

/* Returns where `bytes` at displacement `disp` of a listed target are, or NULL. */
INLINE char *locate(MPI_Win win, int rank, MPI_Aint disp, uint64_t bytes, unsigned flag) {
  struct target *t = slot(win, rank);
  if (!allows(t, win, rank, flag) || (uint64_t)disp > UINT32_MAX || bytes == 0) return NULL;
  uint64_t offset = (uint64_t)disp * first(t->unit_and_allows);
  uint64_t part = t->base_and_size;
  if (offset + bytes > second(part)) return NULL;
  t->used = 1; /* so the host knows that a fence has opened an epoch */
  return (char *)(first(part) + offset);
}

INLINE uint64_t transfer_size(int count, MPI_Datatype type, int target_count, MPI_Datatype target_type) {
  uint64_t bytes = (uint64_t)(uint32_t)count * (type_entry(type) & SIZE);
  return count == target_count && type == target_type && bytes <= MOST_BYTES ? bytes : 0;
}

INLINE void copy(void *to, const void *from, size_t bytes) {
  if (bytes == 8) __builtin_memcpy(to, from, 8);
  else if (bytes == 4) __builtin_memcpy(to, from, 4);
  else __builtin_memmove(to, from, bytes);
}

/* Does a put or a get, and returns whether it could. */
INLINE int transfer(int is_put, void *origin, uint64_t bytes, int rank, MPI_Aint disp, MPI_Win win) {
  char *there = in_memory(origin, bytes) ? locate(win, rank, disp, bytes, TRANSFERS) : NULL;
  if (!there) return 0;
  copy(is_put ? there : origin, is_put ? origin : there, bytes);
  return 1;
}

int PMPI_Put(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
             MPI_Datatype target_type, MPI_Win win) {
  if (transfer(1, (void *)origin, transfer_size(count, type, target_count, target_type), rank, disp, win)) return MPI_SUCCESS;
  return wrun_MPI_Put(origin, count, type, rank, disp, target_count, target_type, win);
}
WRUN_PROFILED(MPI_Put);

int PMPI_Get(void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
             MPI_Datatype target_type, MPI_Win win) {
  if (transfer(0, origin, transfer_size(count, type, target_count, target_type), rank, disp, win)) return MPI_SUCCESS;
  return wrun_MPI_Get(origin, count, type, rank, disp, target_count, target_type, win);
}
WRUN_PROFILED(MPI_Get);

int PMPI_Rput(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
              MPI_Datatype target_type, MPI_Win win, MPI_Request *request) {
  uint64_t bytes = transfer_size(count, type, target_count, target_type);
  if (!in_memory(request, sizeof *request) || !transfer(1, (void *)origin, bytes, rank, disp, win))
    return wrun_MPI_Rput(origin, count, type, rank, disp, target_count, target_type, win, request);
  *request = WRUN_REQUEST_FINISHED;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Rput);

int PMPI_Rget(void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
              MPI_Datatype target_type, MPI_Win win, MPI_Request *request) {
  uint64_t bytes = transfer_size(count, type, target_count, target_type);
  if (!in_memory(request, sizeof *request) || !transfer(0, origin, bytes, rank, disp, win))
    return wrun_MPI_Rget(origin, count, type, rank, disp, target_count, target_type, win, request);
  *request = WRUN_REQUEST_FINISHED;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Rget);

/* A rank that completes operations in a loop may be polling, so now and then the host gets to run another rank. */
INLINE int may_complete_here(void) {
  /* The atomic count is also the memory fence, at a fraction of a fence's cost. */
  return (__atomic_fetch_add(&completions, 1, __ATOMIC_SEQ_CST) + 1) % COMPLETIONS_A_TURN;
}

int PMPI_Wait(MPI_Request *request, MPI_Status *status) {
  if (status != MPI_STATUS_IGNORE || !shortcut.memory_size || !in_memory(request, sizeof *request) ||
      *request != WRUN_REQUEST_FINISHED || !may_complete_here())
    return wrun_MPI_Wait(request, status);
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Wait);

/* Returns an aligned number of 4 or 8 bytes that the host, too, changes only with atomic instructions, or NULL. */
INLINE void *locate_atomic(MPI_Win win, int rank, MPI_Aint disp, unsigned entry) {
  if (!(entry & (INTEGER | REAL))) return NULL;
  char *there = locate(win, rank, disp, entry & SIZE, entry & INTEGER ? INTEGERS : REALS);
  return (uintptr_t)there & ((entry & SIZE) - 1) ? NULL : there;
}

/* Defines a function that applies MPI_NO_OP, MPI_REPLACE or MPI_SUM to one number. `result` may be NULL. */
#define DEFINE_UPDATE(name, Bits, Real)                                                                          \
  INLINE void name(Bits *there, const void *origin, void *result, MPI_Op op, unsigned entry) {                   \
    union { Bits bits; Real real; } value, old, sum;                                                             \
    if (op != MPI_NO_OP) __builtin_memcpy(&value, origin, sizeof value);                                         \
    if (op == MPI_REPLACE) old.bits = __atomic_exchange_n(there, value.bits, __ATOMIC_SEQ_CST);                  \
    else if (op == MPI_SUM && entry & INTEGER) old.bits = __atomic_fetch_add(there, value.bits, __ATOMIC_SEQ_CST); \
    else old.bits = __atomic_load_n(there, __ATOMIC_SEQ_CST);                                                    \
    while (op == MPI_SUM && entry & REAL) {                                                                      \
      sum.real = value.real + old.real;                                                                          \
      if (__atomic_compare_exchange_n(there, &old.bits, sum.bits, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) break; \
    }                                                                                                            \
    if (result) __builtin_memcpy(result, &old, sizeof old);                                                      \
  }

DEFINE_UPDATE(update4, uint32_t, float)
DEFINE_UPDATE(update8, uint64_t, double)

/* Does an atomic operation on one number, and returns whether it could. */
INLINE int update(const void *origin, void *result, MPI_Datatype type, int rank, MPI_Aint disp, MPI_Op op, MPI_Win win) {
  unsigned entry = type_entry(type), bytes = entry & SIZE;
  int is_plain = op == MPI_NO_OP ? result != NULL : (op == MPI_SUM || op == MPI_REPLACE) && in_memory(origin, bytes);
  void *there = is_plain ? locate_atomic(win, rank, disp, entry) : NULL;
  if (!there) return 0;
  if (bytes == 8) update8(there, origin, result, op, entry);
  else update4(there, origin, result, op, entry);
  return 1;
}

int PMPI_Fetch_and_op(const void *origin, void *result, MPI_Datatype type, int rank, MPI_Aint disp, MPI_Op op,
                      MPI_Win win) {
  if (in_memory(result, type_entry(type) & SIZE) && update(origin, result, type, rank, disp, op, win)) return MPI_SUCCESS;
  return wrun_MPI_Fetch_and_op(origin, result, type, rank, disp, op, win);
}
WRUN_PROFILED(MPI_Fetch_and_op);

int PMPI_Accumulate(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
                    MPI_Datatype target_type, MPI_Op op, MPI_Win win) {
  if (count == 1 && target_count == 1 && type == target_type && update(origin, NULL, type, rank, disp, op, win)) return MPI_SUCCESS;
  return wrun_MPI_Accumulate(origin, count, type, rank, disp, target_count, target_type, op, win);
}
WRUN_PROFILED(MPI_Accumulate);

#define COMPARE_AND_SWAP(T)                                                                      \
  do {                                                                                           \
    T value, seen;                                                                               \
    __builtin_memcpy(&value, origin, sizeof value);                                              \
    __builtin_memcpy(&seen, compare, sizeof seen);                                               \
    __atomic_compare_exchange_n((T *)there, &seen, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    __builtin_memcpy(result, &seen, sizeof seen);                                                \
  } while (0)

int PMPI_Compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype type, int rank,
                          MPI_Aint disp, MPI_Win win) {
  unsigned entry = type_entry(type), bytes = entry & SIZE;
  void *there = entry & INTEGER ? locate_atomic(win, rank, disp, entry) : NULL;
  if (!there || !in_memory(origin, bytes) || !in_memory(compare, bytes) || !in_memory(result, bytes))
    return wrun_MPI_Compare_and_swap(origin, compare, result, type, rank, disp, win);
  if (bytes == 8) COMPARE_AND_SWAP(uint64_t);
  else COMPARE_AND_SWAP(uint32_t);
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Compare_and_swap);

INLINE int flushed_here(MPI_Win win, int rank) { return allows(slot(win, rank), win, rank, PASSIVE) && may_complete_here(); }

int PMPI_Win_flush(int rank, MPI_Win win) { return flushed_here(win, rank) ? MPI_SUCCESS : wrun_MPI_Win_flush(rank, win); }
WRUN_PROFILED(MPI_Win_flush);

int PMPI_Win_flush_local(int rank, MPI_Win win) {
  return flushed_here(win, rank) ? MPI_SUCCESS : wrun_MPI_Win_flush_local(rank, win);
}
WRUN_PROFILED(MPI_Win_flush_local);

int PMPI_Type_size(MPI_Datatype type, int *size) {
  int bytes = type_entry(type) & SIZE;
  if (!bytes || !in_memory(size, sizeof *size)) return wrun_MPI_Type_size(type, size);
  *size = bytes;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Type_size);

/* Returns the entry of a communicator if it is listed and there is room for the call's answer, or else NULL. */
INLINE const struct communicator *listed(MPI_Comm comm, const int *answer) {
  const struct communicator *c = &shortcut.communicators[(uintptr_t)comm % COMMUNICATORS];
  return c->handle == (uintptr_t)comm && c->size && in_memory(answer, sizeof *answer) ? c : NULL;
}

int PMPI_Comm_rank(MPI_Comm comm, int *rank) {
  const struct communicator *c = listed(comm, rank);
  if (!c) return wrun_MPI_Comm_rank(comm, rank);
  *rank = c->rank;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Comm_rank);

int PMPI_Comm_size(MPI_Comm comm, int *size) {
  const struct communicator *c = listed(comm, size);
  if (!c) return wrun_MPI_Comm_size(comm, size);
  *size = c->size;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Comm_size);

int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
  const struct communicator *c = listed(comm, flag);
  int is_plain = c && (source == MPI_ANY_SOURCE || (source >= 0 && source < c->size)) && (tag >= 0 || tag == MPI_ANY_TAG) &&
                 (status == MPI_STATUS_IGNORE || in_memory(status, sizeof *status));
  if (!is_plain || !__atomic_load_n(&shortcut.is_quiet, __ATOMIC_SEQ_CST) || !may_complete_here())
    return wrun_MPI_Iprobe(source, tag, comm, flag, status);
  *flag = 0;
  return MPI_SUCCESS;
}
WRUN_PROFILED(MPI_Iprobe);
