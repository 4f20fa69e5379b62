/* How a rank's threads wait for each other. docs/abi.md describes the imports. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define WRUN_THREADS(name) __attribute__((import_module("wrun_threads_1"), import_name(#name)))

/* job.MaxThreads */
enum { WRUN_MOST_THREADS = 1024 };

/* What a report says that a thread waits for. The numbers are those of engine.reason. */
enum wrun_reason { WRUN_FOR_ANYTHING, WRUN_FOR_MUTEX, WRUN_FOR_END, WRUN_FOR_BARRIER, WRUN_FOR_LOCK, WRUN_FOR_ORDER, WRUN_FOR_TASKS, WRUN_FOR_WORK };

enum wrun_wakening { WRUN_WOKEN_SOON, WRUN_WOKEN_LATE, WRUN_TIMED_OUT, WRUN_BAD_WORD };

enum { WRUN_FOREVER = -1 };

/* `other` is 0, or the address of a word whose lower half is the awaited thread's number plus 1. */
WRUN_THREADS(wait) enum wrun_wakening wrun_wait(const volatile int *word, int expected, int64_t nanoseconds, enum wrun_reason, uint32_t other);
WRUN_THREADS(wake) void wrun_wake(const volatile int *word, int count);
WRUN_THREADS(processors) int wrun_processors(void);

/* That of main is 0. */
extern _Thread_local int wrun_thread_number;
extern bool wrun_has_threads;

/* Says that the thread just started is one of a pool, which does not keep the rank from ending. */
void wrun_keep_in_pool(void);

/* What the thread's next waits inside musl are for. */
extern _Thread_local struct wrun_awaited {
  enum wrun_reason reason;
  const volatile int *other;
} wrun_awaited;

/* Returns once a word may have changed. It spins first, if that has lately been enough. `sleepers` counts those that need a wake. */
enum wrun_wakening wrun_await(const int *word, int seen, int *sleepers, enum wrun_reason, int64_t nanoseconds);

/* A lock is a word: 0, or its holder's number plus 1 and a flag. For the checker, these order nothing. */
void wrun_lock(int *lock);
bool wrun_try_lock(int *lock);
void wrun_unlock(int *lock);
bool wrun_holds(const int *lock);

/* A guard is a lock that its holder may take again, and that costs nothing until the rank has threads. */
struct wrun_guard {
  int lock, depth;
};

static inline struct wrun_guard *wrun_enter(struct wrun_guard *guard) {
  if (!wrun_has_threads) return 0;
  if (!wrun_holds(&guard->lock)) wrun_lock(&guard->lock);
  guard->depth++;
  return guard;
}

/* Takes the address of what wrun_enter has returned. */
static inline void wrun_leave(struct wrun_guard **held) {
  if (!*held) return;
  (*held)->depth--;
  if ((*held)->depth == 0) wrun_unlock(&(*held)->lock);
}

/* Holds a guard until the end of the block. */
#define WRUN_GUARDED_BY(guard) __attribute__((cleanup(wrun_leave), unused)) struct wrun_guard *held_ = wrun_enter(&(guard))
