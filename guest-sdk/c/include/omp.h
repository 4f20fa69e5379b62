/* OpenMP with one thread: directives are ignored, and these calls answer as
 * they do in the sequential part of a program. */
#pragma once

/* wrun looks for this in a linked program, to tell the user once. */
__attribute__((used)) static const char omp_marker_[] = "wrun: OpenMP has one thread";

typedef int omp_lock_t;
typedef int omp_nest_lock_t;
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;

#define OMP_CALL_ static __inline__ __attribute__((unused))

OMP_CALL_ int omp_get_num_threads(void) { return 1; }
OMP_CALL_ int omp_get_max_threads(void) { return 1; }
OMP_CALL_ int omp_get_thread_limit(void) { return 1; }
OMP_CALL_ int omp_get_num_procs(void) { return 1; }
OMP_CALL_ int omp_get_thread_num(void) { return 0; }
OMP_CALL_ int omp_in_parallel(void) { return 0; }
OMP_CALL_ int omp_get_level(void) { return 0; }
OMP_CALL_ int omp_get_active_level(void) { return 0; }
OMP_CALL_ int omp_get_max_active_levels(void) { return 0; }
OMP_CALL_ int omp_get_dynamic(void) { return 0; }
OMP_CALL_ int omp_get_nested(void) { return 0; }
OMP_CALL_ int omp_get_num_devices(void) { return 0; }
OMP_CALL_ int omp_is_initial_device(void) { return 1; }

OMP_CALL_ void omp_set_num_threads(int count) { (void)count; }
OMP_CALL_ void omp_set_max_active_levels(int levels) { (void)levels; }
OMP_CALL_ void omp_set_dynamic(int on) { (void)on; }
OMP_CALL_ void omp_set_nested(int on) { (void)on; }
OMP_CALL_ void omp_set_schedule(omp_sched_t kind, int chunk) { (void)kind, (void)chunk; }
OMP_CALL_ void omp_get_schedule(omp_sched_t *kind, int *chunk) { *kind = omp_sched_static, *chunk = 0; }

OMP_CALL_ void omp_init_lock(omp_lock_t *lock) { *lock = 0; }
OMP_CALL_ void omp_destroy_lock(omp_lock_t *lock) { (void)lock; }
OMP_CALL_ void omp_set_lock(omp_lock_t *lock) { *lock = 1; }
OMP_CALL_ void omp_unset_lock(omp_lock_t *lock) { *lock = 0; }
OMP_CALL_ int omp_test_lock(omp_lock_t *lock) { return *lock ? 0 : (*lock = 1); }

OMP_CALL_ void omp_init_nest_lock(omp_nest_lock_t *lock) { *lock = 0; }
OMP_CALL_ void omp_destroy_nest_lock(omp_nest_lock_t *lock) { (void)lock; }
OMP_CALL_ void omp_set_nest_lock(omp_nest_lock_t *lock) { ++*lock; }
OMP_CALL_ void omp_unset_nest_lock(omp_nest_lock_t *lock) { --*lock; }
OMP_CALL_ int omp_test_nest_lock(omp_nest_lock_t *lock) { return ++*lock; }

OMP_CALL_ double omp_get_wtick(void) { return 1e-6; }

OMP_CALL_ double omp_get_wtime(void) {
  extern double omp_seconds_(void) __asm__("wrun_seconds");
  return omp_seconds_();
}

#undef OMP_CALL_
