/* A rank has one thread. Programs that include this header and start none, or
 * only guard their data with mutexes, build and run. One that starts a thread
 * is refused: a pthread_create that failed at run time would often go unchecked. */
#pragma once
#include <sched.h>

#if __has_include_next(<pthread.h>)
/* Newer C libraries have the functions for one thread, and libc++ may name pthread_create without calling it. */
#ifndef _WASI_EMULATED_PTHREAD
#define _WASI_EMULATED_PTHREAD
#endif
#include_next <pthread.h>

int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *)
    __asm__("pthread_create: a wrun rank has one thread; run more ranks instead");
#else
#include <sys/types.h>
#include <time.h>

#define PTHREAD_MUTEX_INITIALIZER {}
#define PTHREAD_ONCE_INIT 0

#define WRUN_ONE_THREAD __attribute__((unavailable("a wrun rank has one thread; run more ranks instead")))
int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) WRUN_ONE_THREAD;
int pthread_join(pthread_t, void **) WRUN_ONE_THREAD;

static inline pthread_t pthread_self(void) { return (pthread_t)1; }
static inline int pthread_equal(pthread_t a, pthread_t b) { return a == b; }

/* No other thread can hold a mutex. */
static inline int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) { return 0; }
static inline int pthread_mutex_destroy(pthread_mutex_t *mutex) { return 0; }
static inline int pthread_mutex_lock(pthread_mutex_t *mutex) { return 0; }
static inline int pthread_mutex_unlock(pthread_mutex_t *mutex) { return 0; }

static inline int pthread_once(pthread_once_t *done, void (*initialize)(void)) {
    if (!*done) {
        *done = 1;
        initialize();
    }
    return 0;
}
#endif

#ifdef _GNU_SOURCE
#define pthread_getaffinity_np(thread, size, set) ((void)(thread), sched_getaffinity(0, size, set))
#define pthread_setaffinity_np(thread, size, set) ((void)(thread), sched_setaffinity(0, size, set))
#endif
