/* The waits that musl's locks are made of, and those of the SDK's own. Every program has these, with threads or without. */
#define _GNU_SOURCE
#include <limits.h>
#include <unistd.h>

#include "../waiting.h"
#include "futex.h"
#include "kernel.h"
#include "pthread_impl.h"
#include "syscall.h"

_Thread_local uintptr_t wrun_thread_pointer;
_Thread_local int wrun_thread_number;
_Thread_local struct wrun_awaited wrun_awaited;
bool wrun_has_threads;
struct wrun_guard wrun_kernel_guard;

int __set_thread_area(void *thread) {
  wrun_thread_pointer = (uintptr_t)thread;
  return 0;
}

/* This is how musl makes the calls at which a thread may be cancelled. */
long(__syscall_cp)(long call, long a, long b, long c, long d, long e, long f) {
  return __syscall6(call, a, b, c, d, e, f);
}

SYSCALL0(set_tid_address) {
  return getpid();
}

SYSCALL0(gettid) {
  return __pthread_self()->tid;
}

/* Only the kernel would need the list, for a process that dies. */
SYSCALL0(set_robust_list) {
  return 0;
}

SYSCALL4(futex, int *, place, int, operation, int, value, const struct timespec *, timeout) {
  switch (operation & ~FUTEX_PRIVATE) {
  case FUTEX_WAKE:
    wrun_wake(place, value);
    return 0;
  case FUTEX_REQUEUE: /* those that it would move look at their word again, and wait for the next */
    wrun_wake(place, INT_MAX);
    return 0;
  case FUTEX_WAIT:
    break;
  default:
    return -ENOSYS;
  }
  int64_t limit = timeout ? (int64_t)to_nanoseconds(timeout) : WRUN_FOREVER;
  enum wrun_wakening how = wrun_wait(place, value, limit, wrun_awaited.reason, (uintptr_t)wrun_awaited.other);
  if (how == WRUN_BAD_WORD) return -EFAULT;
  return how == WRUN_TIMED_OUT ? -ETIMEDOUT : 0;
}

SYSCALL0(sched_yield) {
  return wrun_status(wasi_sched_yield());
}

/* A few microseconds: about what it takes to put a thread to sleep and wake it. */
enum { SPINS = 4000 };

static _Thread_local bool spinning_helps;

static bool changes_soon(const int *word, int seen) {
  for (int i = 0; spinning_helps && i < SPINS; i++)
    if (__atomic_load_n(word, __ATOMIC_SEQ_CST) != seen) return true;
  return false;
}

static enum wrun_wakening sleep_on(const int *word, int seen, int64_t nanoseconds, enum wrun_reason reason, const int *other) {
  enum wrun_wakening how = wrun_wait(word, seen, nanoseconds, reason, (uintptr_t)other);
  spinning_helps = how == WRUN_WOKEN_SOON;
  return how;
}

enum wrun_wakening wrun_await(const int *word, int seen, int *sleepers, enum wrun_reason reason, int64_t nanoseconds) {
  if (changes_soon(word, seen)) return WRUN_WOKEN_SOON;
  __atomic_fetch_add(sleepers, 1, __ATOMIC_SEQ_CST);
  enum wrun_wakening how = sleep_on(word, seen, nanoseconds, reason, NULL);
  __atomic_fetch_sub(sleepers, 1, __ATOMIC_SEQ_CST);
  return how;
}

enum { HOLDER = 0xffff, CONTENDED = 0x10000 };

static bool swap_if(int *word, int expected, int value) {
  return __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

bool wrun_try_lock(int *lock) {
  return swap_if(lock, 0, wrun_thread_number + 1);
}

void wrun_lock(int *lock) {
  /* One that has slept cannot know whether others still do. */
  int mine = wrun_thread_number + 1;
  while (!swap_if(lock, 0, mine)) {
    int seen = __atomic_load_n(lock, __ATOMIC_SEQ_CST);
    if (seen == 0 || changes_soon(lock, seen) || !swap_if(lock, seen, seen | CONTENDED)) continue;
    sleep_on(lock, seen | CONTENDED, WRUN_FOREVER, WRUN_FOR_LOCK, lock);
    mine |= CONTENDED;
  }
}

void wrun_unlock(int *lock) {
  if (__atomic_exchange_n(lock, 0, __ATOMIC_SEQ_CST) & CONTENDED) wrun_wake(lock, 1);
}

bool wrun_holds(const int *lock) {
  return (__atomic_load_n(lock, __ATOMIC_SEQ_CST) & HOLDER) == wrun_thread_number + 1;
}
