/* These replace those of musl's that the checker could not follow, as they read their words with plain loads,
 * and the mutex that would not say who holds it. */
#include <limits.h>

#include "../check.h"
#include "../waiting.h"
#include "kernel.h"
#include "pthread_impl.h"

/* musl does not use this word of a mutex. */
#define HOLDER(mutex) ((mutex)->__u.__vi[3])

int __pthread_mutex_lock(pthread_mutex_t *mutex) {
  int error = __pthread_mutex_trylock(mutex);
  if (error == EBUSY) {
    wrun_awaited = (struct wrun_awaited){WRUN_FOR_MUTEX, &HOLDER(mutex)};
    error = __pthread_mutex_timedlock(mutex, NULL);
    wrun_awaited = (struct wrun_awaited){0};
  }
  if (error == 0) HOLDER(mutex) = wrun_thread_number + 1;
  return error;
}

weak_alias(__pthread_mutex_lock, pthread_mutex_lock);

int pthread_spin_unlock(pthread_spinlock_t *lock) {
  __atomic_store_n(lock, 0, __ATOMIC_SEQ_CST);
  return 0;
}

enum { NOT_RUN, RUNNING, HAS_RUN };

int __pthread_once(pthread_once_t *state, void (*function)(void)) {
  int seen = __atomic_load_n(state, __ATOMIC_SEQ_CST);
  if (seen == NOT_RUN && __atomic_compare_exchange_n(state, &seen, RUNNING, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    function();
    __atomic_store_n(state, HAS_RUN, __ATOMIC_SEQ_CST);
    if (wrun_has_threads) wrun_wake(state, INT_MAX);
    return 0;
  }
  while (__atomic_load_n(state, __ATOMIC_SEQ_CST) == RUNNING) wrun_wait(state, RUNNING, WRUN_FOREVER, WRUN_FOR_ANYTHING, 0);
  return 0;
}

weak_alias(__pthread_once, pthread_once);

struct barrier {
  int size, arrived;
  int phase, sleepers;
  int inside; /* threads that still read it */
};

int pthread_barrier_init(pthread_barrier_t *barrier, UNUSED const pthread_barrierattr_t *attributes, unsigned count) {
  if (count == 0 || count > INT_MAX) return EINVAL;
  *(struct barrier *)barrier = (struct barrier){.size = count};
  return 0;
}

/* Its name has no "pthread_", so the checker does not take its atomics for more order than a barrier gives. */
static __attribute__((noinline)) bool pass(struct barrier *b) {
  int phase = __atomic_load_n(&b->phase, __ATOMIC_SEQ_CST);
  const char *object = (const char *)b + phase % 2;
  wrun_check(WRUN_RELEASE, object, 0, NULL);
  __atomic_fetch_add(&b->inside, 1, __ATOMIC_SEQ_CST);
  bool is_last = __atomic_add_fetch(&b->arrived, 1, __ATOMIC_SEQ_CST) == b->size;
  if (is_last) {
    __atomic_store_n(&b->arrived, 0, __ATOMIC_SEQ_CST);
    __atomic_store_n(&b->phase, (phase + 1) % INT_MAX, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&b->sleepers, __ATOMIC_SEQ_CST)) wrun_wake(&b->phase, INT_MAX);
  }
  while (__atomic_load_n(&b->phase, __ATOMIC_SEQ_CST) == phase) wrun_await(&b->phase, phase, &b->sleepers, WRUN_FOR_BARRIER, WRUN_FOREVER);
  wrun_check(WRUN_ACQUIRE, object, 0, NULL);
  __atomic_fetch_sub(&b->inside, 1, __ATOMIC_SEQ_CST);
  return is_last;
}

int pthread_barrier_wait(pthread_barrier_t *barrier) {
  return pass((struct barrier *)barrier) ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

/* The first thread to come out of a barrier may destroy it and free its memory. */
int pthread_barrier_destroy(pthread_barrier_t *barrier) {
  struct barrier *b = (struct barrier *)barrier;
  if (__atomic_load_n(&b->arrived, __ATOMIC_SEQ_CST)) return EBUSY;
  while (__atomic_load_n(&b->inside, __ATOMIC_SEQ_CST)) sched_yield();
  return 0;
}
