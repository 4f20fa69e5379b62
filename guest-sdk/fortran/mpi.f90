! The subroutines need no interfaces here: wrun fc checks each call against the ABI table.
module mpi
  implicit none
  include 'mpif.h'
end module mpi

! OpenMP with one thread.
module omp_lib
  implicit none
contains
  integer function omp_get_num_threads()
    omp_get_num_threads = 1
  end function

  integer function omp_get_max_threads()
    omp_get_max_threads = 1
  end function

  integer function omp_get_num_procs()
    omp_get_num_procs = 1
  end function

  integer function omp_get_thread_num()
    omp_get_thread_num = 0
  end function

  logical function omp_in_parallel()
    omp_in_parallel = .false.
  end function

  subroutine omp_set_num_threads(count)
    integer, intent(in) :: count
  end subroutine

  real(8) function omp_get_wtime()
    call cpu_time(omp_get_wtime)
  end function
end module omp_lib
