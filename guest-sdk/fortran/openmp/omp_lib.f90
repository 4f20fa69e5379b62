module omp_lib
  implicit none
  include 'omp_lib.h'
end module

module omp_lib_kinds
  use omp_lib, only: omp_lock_kind, omp_nest_lock_kind, omp_sched_kind, omp_proc_bind_kind, omp_sync_hint_kind, &
                     omp_sched_static, omp_sched_dynamic, omp_sched_guided, omp_sched_auto
end module
