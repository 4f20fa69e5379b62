! Many shared arrays: one rank of a node owns each, and the others pass a size of
! zero and ask where it is.
!
!   wrun -n 4 examples/fortran/shared_arrays.f90
module parallel
  implicit none
  include 'mpif.h'
end module

module shared_memory
  use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
  use parallel, only: MPI_ADDRESS_KIND, MPI_INFO_NULL
  implicit none

  type shared_array
    real(8), pointer :: values(:)
    integer :: window
  end type
contains
  subroutine allocate_shared(array, length, owner, node)
    type(shared_array), intent(inout) :: array
    integer, intent(in) :: length, owner, node
    integer(MPI_ADDRESS_KIND) :: bytes
    type(c_ptr) :: base
    integer :: rank, unit, ierr

    call MPI_Comm_rank(node, rank, ierr)
    bytes = 0
    if (rank == owner) bytes = 8*length
    call MPI_Win_allocate_shared(bytes, 8, MPI_INFO_NULL, node, base, array%window, ierr)
    call MPI_Win_shared_query(array%window, owner, bytes, unit, base, ierr)
    call c_f_pointer(base, array%values, [int(bytes/unit)])
  end subroutine
end module

program shared_arrays
  use parallel
  use shared_memory, only: shared_array, allocate_shared
  implicit none
  integer, parameter :: count = 200
  type(shared_array) :: arrays(count)
  integer :: node, rank, ranks, world_rank, i, right, least, ierr

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, ierr)
  call MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node, ierr)
  call MPI_Comm_rank(node, rank, ierr)
  call MPI_Comm_size(node, ranks, ierr)

  ! Array i has 10*i elements, and its owner fills it with i.
  do i = 1, count
    call allocate_shared(arrays(i), 10*i, mod(i, ranks), node)
    call MPI_Win_fence(0, arrays(i)%window, ierr)
    if (rank == mod(i, ranks)) arrays(i)%values = i
    call MPI_Win_fence(0, arrays(i)%window, ierr)
  end do

  right = 0
  do i = 1, count
    if (nint(sum(arrays(i)%values)) == 10*i*i) right = right + 1
  end do
  call MPI_Allreduce(right, least, 1, MPI_INTEGER, MPI_MIN, MPI_COMM_WORLD, ierr)
  if (world_rank == 0) print '(a,i0,a,i0,a)', 'every rank sees ', least, ' of ', count, ' shared arrays'

  do i = 1, count
    call MPI_Win_free(arrays(i)%window, ierr)
  end do
  call MPI_Finalize(ierr)
end program
