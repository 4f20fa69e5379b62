! flags: -fdefault-integer-8 -fopenmp
! Also the lines that only a build with OpenMP reads.
program long_integers
  !$ use omp_lib, only: omp_get_max_threads
  implicit none
  !$ integer :: omp_get_thread_num
  integer :: i, total, values(3)
  logical :: threaded = .false.
  !$ threaded = omp_get_max_threads() > omp_get_thread_num()
  total = 0
  !$omp parallel do reduction(+:total)
  do i = 1, 100000
    total = total + i*i
  end do
  values = [total, huge(i), 2**40]
  print *, kind(i), kind(threaded), threaded, values, size(values), maxloc(values), nint(1d12)
end program
