! OpenMP with one thread: directives are ignored, and these calls answer as they do in the sequential part of a program.
! They are external procedures, because many programs declare them themselves and do not use the module.
module omp_lib
  implicit none
  private :: count, question, clock, change_lock
  integer, parameter :: omp_lock_kind = 4

  abstract interface
    integer function count()
    end function

    logical function question()
    end function

    real(8) function clock()
    end function

    subroutine change_lock(svar)
      integer(4) :: svar
    end subroutine
  end interface

  procedure(count) :: omp_get_num_threads, omp_get_max_threads, omp_get_num_procs, omp_get_thread_num
  procedure(question) :: omp_in_parallel, omp_get_dynamic
  procedure(clock) :: omp_get_wtime, omp_get_wtick
  procedure(change_lock) :: omp_init_lock, omp_destroy_lock, omp_set_lock, omp_unset_lock

  interface
    subroutine omp_set_num_threads(num_threads)
      integer, intent(in) :: num_threads
    end subroutine

    subroutine omp_set_dynamic(dynamic_threads)
      logical, intent(in) :: dynamic_threads
    end subroutine

    logical function omp_test_lock(svar)
      integer(4) :: svar
    end function
  end interface
end module omp_lib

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

logical function omp_get_dynamic()
  omp_get_dynamic = .false.
end function

subroutine omp_set_num_threads(num_threads)
  integer, intent(in) :: num_threads
end subroutine

subroutine omp_set_dynamic(dynamic_threads)
  logical, intent(in) :: dynamic_threads
end subroutine

subroutine omp_init_lock(svar)
  integer(4) :: svar
  svar = 0
end subroutine

subroutine omp_destroy_lock(svar)
  integer(4) :: svar
end subroutine

subroutine omp_set_lock(svar)
  integer(4) :: svar
  svar = 1
end subroutine

subroutine omp_unset_lock(svar)
  integer(4) :: svar
  svar = 0
end subroutine

logical function omp_test_lock(svar)
  integer(4) :: svar
  omp_test_lock = svar == 0
  svar = 1
end function

real(8) function omp_get_wtime()
  integer(8) :: ticks, rate
  call system_clock(ticks, rate)
  omp_get_wtime = real(ticks, 8)/rate
end function

real(8) function omp_get_wtick()
  integer(8) :: rate
  call system_clock(count_rate=rate)
  omp_get_wtick = 1d0/rate
end function
