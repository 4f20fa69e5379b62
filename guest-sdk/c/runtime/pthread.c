/* The life of a thread. musl's own way of starting one needs Linux's clone, so this takes its place. */
#define _GNU_SOURCE
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "../check.h"
#include "../waiting.h"
#include "heap.h"
#include "kernel.h"
#include "libc.h"
#include "pthread_impl.h"
#include "stdio_impl.h"

WRUN_THREADS(spawn) bool wrun_spawn(int number, void *argument, void *stack_end, void *stack_top, void *locals, int *is_alive);
WRUN_THREADS(exit) _Noreturn void wrun_exit_thread(void);
WRUN_THREADS(locals_size) size_t wrun_locals_size(void);

/* The first threads get Linux's stack. A thousand of those would not fit in a rank, so later ones get less. */
enum { USUAL_STACK = 8 << 20, SMALL_STACK = 1 << 20, WITH_USUAL_STACK = 64 };

/* WebAssembly's frames are not x86's, so a size that a program has chosen closely gets some more. */
enum { SPARE_STACK = 64 << 10 };

/* Thread ids stay apart from the process ids, which are those of the main threads. */
enum { FIRST_ID = 1 << 24 };

unsigned __default_stacksize = USUAL_STACK;
unsigned __default_guardsize = PAGE;

/* One chunk of the heap holds a thread's stack, this, and its thread-local variables. */
struct thread {
  struct pthread base;
  void *(*function)(void *);
  void *argument;
  bool returns_int; /* as a function of C11's does */
  bool is_detached;
  int number, number_plus_1;
  int is_alive; /* the host clears it, once nothing uses the stack any more */
  void *chunk;
  void *keys[PTHREAD_KEYS_MAX];
};

static struct wrun_guard guard;
static struct thread *threads[WRUN_MOST_THREADS]; /* by number, until they are joined */
static int running = 1;                           /* those that have not left, without those of OpenMP's pool */
static int main_is_alive = 1;

static void nothing(void) {}
weak_alias(nothing, __pthread_tsd_run_dtors);

static FILE *volatile no_file;
weak_alias(no_file, __stdin_used);
weak_alias(no_file, __stdout_used);
weak_alias(no_file, __stderr_used);

/* musl calls these around its walks of the list of threads. */
void __tl_lock(void) {
  wrun_enter(&guard);
}

void __tl_unlock(void) {
  struct wrun_guard *held = wrun_has_threads ? &guard : NULL;
  wrun_leave(&held);
}

static void give_lock(FILE *file) {
  if (file && file->lock < 0) file->lock = 0;
}

/* Until now the library has taken no locks. */
static void start_locking(void) {
  for (FILE *file = *__ofl_lock(); file; file = file->next) give_lock(file);
  __ofl_unlock();
  give_lock(__stdin_used);
  give_lock(__stdout_used);
  give_lock(__stderr_used);
  __pthread_self()->tsd = __pthread_tsd_main;
  libc.threaded = 1;
  libc.need_locks = 1;
  wrun_share_heap();
  wrun_has_threads = true;
}

static void discard(struct thread *t) {
  threads[t->number] = NULL;
  wrun_heap_give(t->chunk);
}

/* Returns 0 if there is none. */
static int free_number(void) {
  for (int number = 1; number < WRUN_MOST_THREADS; number++) {
    struct thread *t = threads[number];
    if (t && t->is_detached && !__atomic_load_n(&t->is_alive, __ATOMIC_SEQ_CST)) discard(t);
    if (!threads[number]) return number;
  }
  return 0;
}

static size_t whole_pages(size_t size) {
  return (size + PAGE - 1) & -(size_t)PAGE;
}

static size_t stack_size_for(int number, const pthread_attr_t *attributes) {
  size_t wanted = attributes ? attributes->_a_stacksize : __default_stacksize;
  if (wanted == USUAL_STACK) return number <= WITH_USUAL_STACK ? USUAL_STACK : SMALL_STACK;
  return whole_pages((wanted < UINT32_MAX ? wanted : UINT32_MAX) + SPARE_STACK);
}

int __pthread_create(pthread_t *result, const pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
  if (!wrun_has_threads) start_locking();
  WRUN_GUARDED_BY(guard);
  bool is_c11 = attributes == __ATTRP_C11_THREAD;
  if (is_c11) attributes = NULL;
  int number = free_number();
  if (number == 0) return EAGAIN;
  size_t stack_size = stack_size_for(number, attributes), own_size = whole_pages(sizeof(struct thread));
  char *chunk = wrun_heap_take(stack_size + own_size + wrun_locals_size(), PAGE, false);
  if (!chunk) return EAGAIN;

  struct thread *t = (struct thread *)(chunk + stack_size);
  pthread_t self = __pthread_self();
  wrun_check(WRUN_NEW_STACK, chunk, stack_size + own_size + wrun_locals_size(), NULL);
  *t = (struct thread){
      .base = {.self = &t->base, .prev = self, .next = self->next, .tid = FIRST_ID + number, .locale = &libc.global_locale,
               .stack = t, .stack_size = stack_size, .tsd = t->keys, .robust_list.head = &t->base.robust_list.head},
      .function = function, .argument = argument, .returns_int = is_c11, .is_detached = attributes && attributes->_a_detach,
      .number = number, .number_plus_1 = number + 1, .is_alive = 1, .chunk = chunk,
  };
  self->next->prev = &t->base;
  self->next = &t->base;
  threads[number] = t;
  running++;
  libc.threads_minus_1++;
  *result = &t->base;
  if (!wrun_spawn(number, t, chunk, t, (char *)t + own_size, &t->is_alive)) wrun_abort_with("pthread_create: the list of threads is damaged\n");
  return 0;
}

weak_alias(__pthread_create, pthread_create);

void wrun_keep_in_pool(void) {
  WRUN_GUARDED_BY(guard);
  running--;
}

__attribute__((export_name("wrun_thread"))) void wrun_thread(struct thread *t) {
  __set_thread_area(&t->base);
  wrun_thread_number = t->number;
  if (t->returns_int) __pthread_exit((void *)(intptr_t)((int (*)(void *))(void *)t->function)(t->argument));
  __pthread_exit(t->function(t->argument));
}

void __do_cleanup_push(struct __ptcb *handler) {
  handler->__next = __pthread_self()->cancelbuf;
  __pthread_self()->cancelbuf = handler;
}

void __do_cleanup_pop(struct __ptcb *handler) {
  __pthread_self()->cancelbuf = handler->__next;
}

/* Takes the thread off the list, and reports whether it was the last. */
static bool leave(pthread_t self) {
  WRUN_GUARDED_BY(guard);
  running--;
  if (running == 0) return true;
  self->next->prev = self->prev;
  self->prev->next = self->next;
  libc.threads_minus_1--;
  return false;
}

_Noreturn void __pthread_exit(void *result) {
  pthread_t self = __pthread_self();
  self->result = result;
  while (self->cancelbuf) {
    struct __ptcb *handler = self->cancelbuf;
    self->cancelbuf = handler->__next;
    handler->__f(handler->__x);
  }
  __pthread_tsd_run_dtors();
  wrun_check(WRUN_RELEASE, self, 0, NULL);
  wrun_check(WRUN_RELEASE, &running, 0, NULL);
  if (leave(self)) {
    wrun_check(WRUN_ACQUIRE, &running, 0, NULL);
    exit(0);
  }
  wrun_leave_heap();
  if (wrun_thread_number != 0) wrun_exit_thread();
  /* The rank lasts as long as its first thread, so that one stays until the last has called exit. */
  __atomic_store_n(&main_is_alive, 0, __ATOMIC_SEQ_CST);
  wrun_wake(&main_is_alive, INT_MAX);
  for (;;) wrun_wait(&main_is_alive, 0, WRUN_FOREVER, WRUN_FOR_WORK, 0);
}

weak_alias(__pthread_exit, pthread_exit);

/* Returns null for the main thread. */
static struct thread *started(pthread_t thread) {
  return thread->tid >= FIRST_ID ? (struct thread *)thread : NULL;
}

int __pthread_join(pthread_t thread, void **result) {
  static const int main_number_plus_1 = 1;
  struct thread *t = started(thread);
  if (thread == __pthread_self()) return EDEADLK;
  if (t && t->is_detached) return EINVAL;
  int *is_alive = t ? &t->is_alive : &main_is_alive;
  while (__atomic_load_n(is_alive, __ATOMIC_SEQ_CST))
    wrun_wait(is_alive, 1, WRUN_FOREVER, WRUN_FOR_END, (uintptr_t)(t ? &t->number_plus_1 : &main_number_plus_1));
  wrun_check(WRUN_ACQUIRE, thread, 0, NULL);
  if (result) *result = thread->result;
  WRUN_GUARDED_BY(guard);
  if (t) discard(t);
  return 0;
}

weak_alias(__pthread_join, pthread_join);

int pthread_detach(pthread_t thread) {
  WRUN_GUARDED_BY(guard);
  if (started(thread)) started(thread)->is_detached = true;
  return 0;
}

weak_alias(pthread_detach, thrd_detach);
