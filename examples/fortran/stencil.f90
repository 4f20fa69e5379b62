! Jacobi iteration on a plate with one hot edge. The ranks form a grid, and swap
! the rows and columns at the edges of their blocks.
!
!   wrun -n 4 examples/fortran/stencil.f90
program stencil
  use mpi
  implicit none
  integer, parameter :: side = 48, steps = 300
  real(8), allocatable :: heat(:, :), next(:, :)
  real(8) :: total
  integer :: grid, dims(2), ranks, rank, up, down, left, right, rows, columns, step, ierr

  call MPI_Init(ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  dims = 0
  call MPI_Dims_create(ranks, 2, dims, ierr)
  if (any(mod(side, dims) /= 0)) error stop 'the ranks cannot divide the plate evenly'
  call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, [.false., .false.], .false., grid, ierr)
  call MPI_Comm_rank(grid, rank, ierr)
  call MPI_Cart_shift(grid, 0, 1, up, down, ierr)
  call MPI_Cart_shift(grid, 1, 1, left, right, ierr)

  rows = side/dims(1)
  columns = side/dims(2)
  allocate (heat(0:rows + 1, 0:columns + 1), next(rows, columns))
  heat = 0
  if (up == MPI_PROC_NULL) heat(0, :) = 100

  do step = 1, steps
    call swap(heat(1, 1:columns), up, heat(rows + 1, 1:columns), down)
    call swap(heat(rows, 1:columns), down, heat(0, 1:columns), up)
    call swap(heat(1:rows, 1), left, heat(1:rows, columns + 1), right)
    call swap(heat(1:rows, columns), right, heat(1:rows, 0), left)
    next = (heat(0:rows - 1, 1:columns) + heat(2:rows + 1, 1:columns) &
            + heat(1:rows, 0:columns - 1) + heat(1:rows, 2:columns + 1))/4
    heat(1:rows, 1:columns) = next
  end do

  total = sum(next)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, grid, ierr)
  if (rank == 0) print '(a,i0,a,f9.6)', 'mean temperature after ', steps, ' steps: ', total/side**2
  call MPI_Finalize(ierr)
contains
  subroutine swap(edge, dest, halo, source)
    real(8), intent(in) :: edge(:)
    real(8), intent(inout) :: halo(:)
    integer, intent(in) :: dest, source
    call MPI_Sendrecv(edge, size(edge), MPI_DOUBLE_PRECISION, dest, 0, &
                      halo, size(halo), MPI_DOUBLE_PRECISION, source, 0, grid, MPI_STATUS_IGNORE, ierr)
  end subroutine
end program
