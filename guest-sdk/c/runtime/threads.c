/* What musl needs for a rank's one thread. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>

#include "futex.h"
#include "kernel.h"
#include "syscall.h"

_Thread_local uintptr_t wrun_thread_pointer;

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
  return getpid();
}

/* A robust mutex matters only once its thread has ended. */
SYSCALL0(set_robust_list) {
  return 0;
}

SYSCALL4(futex, int *, place, int, operation, int, expected, const struct timespec *, timeout) {
  operation &= ~FUTEX_PRIVATE;
  if (operation == FUTEX_WAKE || operation == FUTEX_REQUEUE) return 0;
  if (operation != FUTEX_WAIT) return -ENOSYS;
  if (*place != expected) return -EAGAIN;
  if (!timeout) wrun_abort_with("the rank's one thread waits for a lock or a condition that only another thread could release\n");
  nanosleep(timeout, NULL);
  return -ETIMEDOUT;
}

SYSCALL0(sched_yield) {
  return wrun_status(wasi_sched_yield());
}

WEAK _Noreturn void pthread_exit(UNUSED void *result) {
  exit(0);
}
