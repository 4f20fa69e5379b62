! OpenMP's constants and functions, in both fixed and free form.
      integer, parameter :: openmp_version = 201511
      integer, parameter :: omp_lock_kind = 4, omp_nest_lock_kind = 8
      integer, parameter :: omp_sched_kind = 4, omp_proc_bind_kind = 4
      integer, parameter :: omp_sync_hint_kind = 4
      integer(4), parameter :: omp_sched_static = 1
      integer(4), parameter :: omp_sched_dynamic = 2
      integer(4), parameter :: omp_sched_guided = 3, omp_sched_auto = 4
      integer(4), parameter :: omp_proc_bind_false = 0
      integer(4), parameter :: omp_proc_bind_true = 1
      integer(4), parameter :: omp_proc_bind_master = 2
      integer(4), parameter :: omp_proc_bind_close = 3
      integer(4), parameter :: omp_proc_bind_spread = 4
      integer(4), parameter :: omp_sync_hint_none = 0
      integer(4), parameter :: omp_sync_hint_uncontended = 1
      integer(4), parameter :: omp_sync_hint_contended = 2
      integer(4), parameter :: omp_sync_hint_nonspeculative = 4
      integer(4), parameter :: omp_sync_hint_speculative = 8

      integer(4), external :: omp_get_num_threads, omp_get_max_threads
      integer(4), external :: omp_get_thread_num, omp_get_num_procs
      integer(4), external :: omp_get_thread_limit, omp_get_level
      integer(4), external :: omp_get_max_active_levels
      integer(4), external :: omp_get_supported_active_levels
      integer(4), external :: omp_get_active_level, omp_get_team_size
      integer(4), external :: omp_get_ancestor_thread_num
      integer(4), external :: omp_get_max_task_priority
      integer(4), external :: omp_get_proc_bind, omp_get_num_places
      integer(4), external :: omp_get_place_num, omp_get_num_devices
      integer(4), external :: omp_get_num_teams, omp_get_team_num
      integer(4), external :: omp_test_nest_lock
      logical(4), external :: omp_in_parallel, omp_get_dynamic
      logical(4), external :: omp_get_cancellation, omp_get_nested
      logical(4), external :: omp_in_final, omp_in_explicit_task
      logical(4), external :: omp_is_initial_device, omp_test_lock
      real(8), external :: omp_get_wtime, omp_get_wtick
      external :: omp_set_num_threads, omp_set_dynamic, omp_set_nested
      external :: omp_set_max_active_levels
      external :: omp_set_schedule, omp_get_schedule
      external :: omp_init_lock, omp_destroy_lock
      external :: omp_set_lock, omp_unset_lock
      external :: omp_init_nest_lock, omp_destroy_nest_lock
      external :: omp_set_nest_lock, omp_unset_nest_lock
