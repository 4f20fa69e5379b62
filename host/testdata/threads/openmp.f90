! OpenMP in Fortran, with the parts of the runtime that threads share.
module state
  integer :: kept = 5
  !$omp threadprivate(kept)
end module

program openmp
  use mpi_f08
  use omp_lib
  use state
  implicit none
  integer :: level, rank, i, total, last, next, locked, value, common_value
  integer(omp_lock_kind) :: lock
  real(8) :: a(100), atomic
  character(20) :: text
  common /block/ common_value
  !$omp threadprivate(/block/)

  call MPI_Init_thread(MPI_THREAD_FUNNELED, level)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call omp_set_num_threads(4)
  call omp_init_lock(lock)
  total = 0
  next = 1
  locked = 0
  atomic = 0
  common_value = 8

  !$omp parallel do reduction(+:total) lastprivate(last) private(text, value) schedule(dynamic, 3)
  do i = 100, 1, -1
    write (text, '(i5)') i
    read (text, *) value
    total = total + value
    last = i
  end do
  call expect(total == 5050 .and. last == 1)

  !$omp parallel copyin(/block/)
  kept = kept + omp_get_thread_num()
  call expect(common_value == 8 .and. omp_get_num_threads() == 4 .and. omp_in_parallel())
  !$omp workshare
  a = 2
  !$omp end workshare
  !$omp do ordered schedule(static, 2)
  do i = 1, 20
    !$omp ordered
    call expect(next == i)
    next = next + 1
    !$omp end ordered
  end do
  !$omp do
  do i = 1, 3
    !$omp critical
    total = total + 1
    !$omp end critical
    !$omp atomic
    atomic = atomic + a(i)
    call omp_set_lock(lock)
    locked = locked + 1
    call omp_unset_lock(lock)
  end do
  !$omp sections
  a(1) = 3
  !$omp section
  a(2) = 4
  !$omp end sections
  !$omp single
  !$omp task depend(out: value) shared(value)
  value = 1
  !$omp end task
  !$omp task depend(inout: value) shared(value)
  value = value + 1
  !$omp end task
  !$omp end single
  !$omp end parallel
  call expect(total == 5053 .and. atomic == 6 .and. locked == 3 .and. value == 2 .and. sum(a) == 203)

  !$omp parallel if (rank >= 0)
  call expect(kept == 5 + omp_get_thread_num())
  !$omp end parallel
  if (rank == 0) print '(a)', 'ok'
  call MPI_Finalize()
contains
  subroutine expect(condition)
    logical, intent(in) :: condition
    if (.not. condition) error stop 'wrong'
  end subroutine
end program
