/* Critical sections and locks. */
#include "team.h"

static void take(int *word) {
  me();
  wrun_lock(word);
  acquire(word);
}

static void give(int *word) {
  release(word);
  wrun_unlock(word);
}

/* The compiler gives each name some words of zeros. */
void __kmpc_critical(CALLER, int *name) { take(name); }
void __kmpc_critical_with_hint(CALLER, int *name, UNUSED unsigned hint) { take(name); }
void __kmpc_end_critical(CALLER, int *name) { give(name); }

void omp_init_lock(omp_lock_t *lock) { *lock = (omp_lock_t){0}; }
void omp_init_lock_with_hint(omp_lock_t *lock, UNUSED omp_sync_hint_t hint) { omp_init_lock(lock); }
void omp_destroy_lock(UNUSED omp_lock_t *lock) {}
void omp_set_lock(omp_lock_t *lock) { take(&lock->word_); }
void omp_unset_lock(omp_lock_t *lock) { give(&lock->word_); }

static bool try_to_take(int *word) {
  me();
  if (!wrun_try_lock(word)) return false;
  acquire(word);
  return true;
}

int omp_test_lock(omp_lock_t *lock) { return try_to_take(&lock->word_); }

void omp_init_nest_lock(omp_nest_lock_t *lock) { *lock = (omp_nest_lock_t){0}; }
void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, UNUSED omp_sync_hint_t hint) { omp_init_nest_lock(lock); }
void omp_destroy_nest_lock(UNUSED omp_nest_lock_t *lock) {}

void omp_set_nest_lock(omp_nest_lock_t *lock) {
  if (!wrun_holds(&lock->word_)) take(&lock->word_);
  lock->depth_++;
}

void omp_unset_nest_lock(omp_nest_lock_t *lock) {
  lock->depth_--;
  if (lock->depth_ == 0) give(&lock->word_);
}

int omp_test_nest_lock(omp_nest_lock_t *lock) {
  if (!wrun_holds(&lock->word_) && !try_to_take(&lock->word_)) return 0;
  lock->depth_++;
  return lock->depth_;
}
