/* OpenMP's functions under the names that Fortran calls them by. Many programs declare them without the module. */
#include <omp.h>

#define QUERY(name) \
  int name##_(void) { return name(); }
#define QUERY_OF_LEVEL(name) \
  int name##_(const int *level) { return name(*level); }
#define SETTER(name) \
  void name##_(const int *value) { name(*value); }
#define ON_LOCK(name) \
  void name##_(void *lock) { name(lock); }

QUERY(omp_get_num_threads)
QUERY(omp_get_max_threads)
QUERY(omp_get_thread_num)
QUERY(omp_get_num_procs)
QUERY(omp_in_parallel)
QUERY(omp_get_thread_limit)
QUERY(omp_get_dynamic)
QUERY(omp_get_cancellation)
QUERY(omp_get_nested)
QUERY(omp_get_max_active_levels)
QUERY(omp_get_supported_active_levels)
QUERY(omp_get_level)
QUERY(omp_get_active_level)
QUERY(omp_in_final)
QUERY(omp_in_explicit_task)
QUERY(omp_get_max_task_priority)
QUERY(omp_get_proc_bind)
QUERY(omp_get_num_places)
QUERY(omp_get_place_num)
QUERY(omp_get_num_devices)
QUERY(omp_is_initial_device)
QUERY(omp_get_num_teams)
QUERY(omp_get_team_num)
QUERY_OF_LEVEL(omp_get_ancestor_thread_num)
QUERY_OF_LEVEL(omp_get_team_size)
SETTER(omp_set_num_threads)
SETTER(omp_set_dynamic)
SETTER(omp_set_nested)
SETTER(omp_set_max_active_levels)
ON_LOCK(omp_init_lock)
ON_LOCK(omp_destroy_lock)
ON_LOCK(omp_set_lock)
ON_LOCK(omp_unset_lock)
ON_LOCK(omp_init_nest_lock)
ON_LOCK(omp_destroy_nest_lock)
ON_LOCK(omp_set_nest_lock)
ON_LOCK(omp_unset_nest_lock)

int omp_test_lock_(omp_lock_t *lock) { return omp_test_lock(lock); }
int omp_test_nest_lock_(omp_nest_lock_t *lock) { return omp_test_nest_lock(lock); }
void omp_set_schedule_(const omp_sched_t *kind, const int *chunk) { omp_set_schedule(*kind, *chunk); }
void omp_get_schedule_(omp_sched_t *kind, int *chunk) { omp_get_schedule(kind, chunk); }
double omp_get_wtime_(void) { return omp_get_wtime(); }
double omp_get_wtick_(void) { return omp_get_wtick(); }
