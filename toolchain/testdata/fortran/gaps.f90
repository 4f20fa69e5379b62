! Sections with gaps in calls that complete later. With most MPIs these would be
! copies that are gone too soon; wrun describes them by a datatype.
program gaps
  use mpi
  implicit none
  integer :: grid(4, 3), want(4, 3), cells(6), rank, ranks, left, right, pending(2), win, i, ierr
  integer(MPI_ADDRESS_KIND), parameter :: origin = 0, bytes = 24

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)

  grid = reshape([(100*rank + i, i=1, 12)], [4, 3])
  want = grid
  want(4, :) = grid(1, :) + 100*(left - rank)
  call MPI_Irecv(grid(4, :), 3, MPI_INTEGER, left, 0, MPI_COMM_WORLD, pending(1), ierr)
  call MPI_Isend(grid(1, :), 3, MPI_INTEGER, right, 0, MPI_COMM_WORLD, pending(2), ierr)
  call MPI_Waitall(2, pending, MPI_STATUSES_IGNORE, ierr)
  if (any(grid /= want)) error stop 'rows'

  cells = [(-10*rank - i, i=1, 6)]
  want(2:3, 3:1:-1) = reshape([(-10*right - i, i=1, 6)], [2, 3])
  call MPI_Win_create(cells, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierr)
  call MPI_Win_fence(0, win, ierr)
  call MPI_Get(grid(2:3, 3:1:-1), 6, MPI_INTEGER, right, origin, 6, MPI_INTEGER, win, ierr)
  call MPI_Win_fence(0, win, ierr)
  if (any(grid /= want)) error stop 'a box'

  call MPI_Put(77, 1, MPI_INTEGER, right, origin, 1, MPI_INTEGER, win, ierr)
  call MPI_Win_fence(0, win, ierr)
  if (cells(1) /= 77) error stop 'a constant'
  call MPI_Win_free(win, ierr)

  call MPI_Barrier(ierror=ierr, comm=MPI_COMM_WORLD)
  if (MPI_Aint_diff(MPI_Aint_add(bytes, bytes), bytes) /= bytes) error stop 'addresses'
  if (rank == 0) print '(a)', 'ok'
  call MPI_Finalize(ierr)
end program
