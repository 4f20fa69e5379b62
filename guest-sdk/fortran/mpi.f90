! The subroutines need no interfaces here: wrun fc checks each call against the ABI table.
module mpi
  implicit none
  include 'mpif.h'
end module mpi

! Handles are integers here too: wrun fc respells their types.
module mpi_f08
  use mpi
  implicit none
  type MPI_Status
    integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR, MPI_internal(5)
  end type
end module mpi_f08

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

! What wrun fc turns input and output statements into. The procedures are in the io_*.c files.
module wrun_io
  implicit none
  ! For bounds that LFortran must not take to be constant.
  integer :: wrun_one = 1
  interface
    subroutine wrun_io_begin(action)
      integer, intent(in) :: action
    end subroutine
    subroutine wrun_io_name(specifier)
      character(*), intent(in) :: specifier
    end subroutine
    subroutine wrun_io_start()
    end subroutine
    subroutine wrun_io_ask(specifier)
      character(*), intent(in) :: specifier
    end subroutine
    integer function wrun_io_status()
    end function
    subroutine wrun_io_end(handled, place)
      integer, intent(in) :: handled
      character(*), intent(in) :: place
    end subroutine
    integer function wrun_io_last()
    end function
  end interface

  interface wrun_io_unit
    impure elemental subroutine wrun_io_unit_i1(x)
      integer(1), intent(in) :: x
    end subroutine
    impure elemental subroutine wrun_io_unit_i2(x)
      integer(2), intent(in) :: x
    end subroutine
    impure elemental subroutine wrun_io_unit_i4(x)
      integer(4), intent(in) :: x
    end subroutine
    impure elemental subroutine wrun_io_unit_i8(x)
      integer(8), intent(in) :: x
    end subroutine
    impure elemental subroutine wrun_io_unit_string(x)
      character(*), intent(in) :: x
    end subroutine
  end interface

  interface wrun_io_get
    impure elemental subroutine wrun_io_get_i1(x)
      integer(1), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_i2(x)
      integer(2), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_i4(x)
      integer(4), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_i8(x)
      integer(8), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_r4(x)
      real(4), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_r8(x)
      real(8), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_c4(x)
      complex(4), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_c8(x)
      complex(8), intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_l4(x)
      logical, intent(inout) :: x
    end subroutine
    impure elemental subroutine wrun_io_get_string(x)
      character(*), intent(inout) :: x
    end subroutine
  end interface
end module wrun_io

! What wrun fc calls in place of the random_ subroutines. See random.c.
module wrun_random
  implicit none
  interface wrun_random_number
    impure elemental subroutine wrun_random_r4(harvest)
      real(4), intent(out) :: harvest
    end subroutine
    impure elemental subroutine wrun_random_r8(harvest)
      real(8), intent(out) :: harvest
    end subroutine
  end interface
  interface
    subroutine wrun_random_forget()
    end subroutine
    subroutine wrun_random_put(low, high)
      integer, intent(in) :: low, high
    end subroutine
    subroutine wrun_random_get(low, high)
      integer, intent(out) :: low, high
    end subroutine
  end interface
contains
  subroutine wrun_random_init(repeatable, image_distinct)
    logical, intent(in) :: repeatable, image_distinct
    call wrun_random_forget()
    if (repeatable) call wrun_random_put(0, 0)
  end subroutine

  subroutine wrun_random_seed(size, put, get)
    integer, optional :: size, put(:), get(:)
    integer :: i, high
    if (present(size)) then
      size = 2
    else if (present(put)) then
      ! Programs written for other compilers give longer seeds, and all of it must count.
      high = 0
      do i = ubound(put, 1), 2, -1
        high = ieor(ishftc(high, 7), put(i))
      end do
      call wrun_random_put(put(1), high)
    else if (present(get)) then
      get = 0
      call wrun_random_get(get(1), get(2))
    else
      call wrun_random_forget()
    end if
  end subroutine
end module wrun_random
