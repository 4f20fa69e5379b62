/* POSIX and C11 threads, and the parts of the library that they share. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <threads.h>
#include <time.h>

#include "expect.h"

enum { THREADS = 6, TURNS = 100 };

static void in_threads(void *(*function)(void *)) {
  pthread_t threads[THREADS];
  for (intptr_t i = 0; i < THREADS; i++) EXPECT(pthread_create(&threads[i], NULL, function, (void *)i) == 0);
  for (intptr_t i = 0; i < THREADS; i++) {
    void *result;
    EXPECT(pthread_join(threads[i], &result) == 0 && result == (void *)i);
  }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t readers = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t semaphore;
static int counts[5], turn, slots[THREADS];
static atomic_int total, destroyed;
static _Thread_local int own = 41;

static void destroy(void *value) { destroyed += value == &own; }

static void prepare(void) {
  counts[4]++;
  pthread_key_create(&key, destroy);
}

static void *count(void *number) {
  pthread_once(&once, prepare);
  EXPECT(counts[4] == 1 && own == 41);
  pthread_setspecific(key, &own);
  errno = own = (intptr_t)number;
  for (int i = 0; i < TURNS; i++) {
    pthread_mutex_lock(&mutex);
    counts[0]++;
    pthread_mutex_unlock(&mutex);
    pthread_rwlock_wrlock(&readers);
    counts[1]++;
    pthread_rwlock_unlock(&readers);
    pthread_spin_lock(&spin);
    counts[2]++;
    pthread_spin_unlock(&spin);
    sem_wait(&semaphore);
    counts[3]++;
    sem_post(&semaphore);
    total++;
  }
  EXPECT(own == (intptr_t)number && pthread_getspecific(key) == &own);
  pthread_exit(number);
}

static void *take_turns(void *number) {
  int me = (intptr_t)number;
  for (int round = 0; round < 20; round++) {
    pthread_mutex_lock(&mutex);
    while (turn % THREADS != me) pthread_cond_wait(&changed, &mutex);
    turn++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    slots[me] = round;
    pthread_barrier_wait(&barrier);
    EXPECT(slots[(me + 1) % THREADS] == round);
    pthread_barrier_wait(&barrier);
  }
  return number;
}

/* Each block is freed by another thread, which never waits in the host to hear that the memory has grown. */
static _Atomic(char *) passed;

static void *trade_blocks(void *number) {
  for (int i = 0; i < TURNS; i++) {
    size_t length = i % 50 == 0 ? 300000 : 1 + i;
    char *block = malloc(sizeof length + length);
    memcpy(block, &length, sizeof length);
    block[sizeof length + length - 1] = 'x';
    block = atomic_exchange(&passed, block);
    if (!block) continue;
    memcpy(&length, block, sizeof length);
    EXPECT(block[sizeof length + length - 1] == 'x');
    free(block);
  }
  return number;
}

static FILE *stream;

static void *print(void *number) {
  for (int i = 0; i < 50; i++) fprintf(stream, "%d %d\n", i, i);
  return number;
}

static int double_it(void *value) { return 2 * *(int *)value; }

static void *post(void *unused) {
  sem_post(&semaphore);
  return unused;
}

int main(void) {
  start(MPI_THREAD_FUNNELED);
  pthread_spin_init(&spin, 0);
  sem_init(&semaphore, 0, 1);
  in_threads(count);
  for (int i = 0; i < 4; i++) EXPECT(counts[i] == THREADS * TURNS);
  EXPECT(total == THREADS * TURNS && destroyed == THREADS && own == 41);

  pthread_barrier_init(&barrier, NULL, THREADS);
  in_threads(take_turns);
  EXPECT(turn == 20 * THREADS && pthread_barrier_destroy(&barrier) == 0);
  in_threads(trade_blocks);

  stream = tmpfile();
  in_threads(print);
  rewind(stream);
  int lines = 0;
  for (int a, b; fscanf(stream, "%d %d", &a, &b) == 2 && a == b;) lines++;
  EXPECT(lines == 50 * THREADS);

  thrd_t modern;
  int value = 21;
  EXPECT(thrd_create(&modern, double_it, &value) == thrd_success && thrd_join(modern, &value) == thrd_success && value == 42);

  struct timespec soon;
  clock_gettime(CLOCK_REALTIME, &soon);
  soon.tv_nsec = (soon.tv_nsec + 2000000) % 1000000000;
  pthread_mutex_lock(&mutex);
  EXPECT(pthread_cond_timedwait(&changed, &mutex, &soon) == ETIMEDOUT);
  pthread_mutex_unlock(&mutex);

  /* More than have room for Linux's stack: that of a detached thread is used again. */
  sem_wait(&semaphore);
  for (int i = 0; i < 80; i++) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, post, NULL) == 0 && pthread_detach(thread) == 0);
    sem_wait(&semaphore);
  }
  return finish();
}
