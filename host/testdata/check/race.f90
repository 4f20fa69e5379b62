! Each statement has its own line, in a procedure too.
program race
  use mpi
  implicit none
  integer :: win, rank, ierr, i, total, cells(20), given(5)
  integer(kind=MPI_ADDRESS_KIND) :: bytes = 80, at(3) = [0, 3, 10]
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  cells = 0
  given = 1
  call MPI_Win_create(cells, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, ierr)
  call MPI_Win_fence(0, win, ierr)
  if (rank == 0) then
    call MPI_Put(given, 1, MPI_INTEGER, 2, at(1), 1, MPI_INTEGER, win, ierr) ! race:element
    call MPI_Put(given, 5, MPI_INTEGER, 2, at(2), 5, MPI_INTEGER, win, ierr) ! race:loop "bytes 12-23"
    call MPI_Put(given, 5, MPI_INTEGER, 2, at(3), 5, MPI_INTEGER, win, ierr) ! race:section "bytes 40-47"
  else if (rank == 2) then
    cells(1) = 4 ! race:element
    total = 0
    do i = 2, 6
      total = total + cells(i) ! race:loop
    end do
    call fill(cells)
  end if
  call MPI_Win_fence(0, win, ierr)
  call MPI_Win_free(win, ierr)
  call MPI_Finalize(ierr)
contains
  pure subroutine fill(a)
    integer, intent(inout) :: a(20)
    integer :: twice, n
    twice(n) = 2 * n
    a(10:12) = twice(3) ! race:section
    where (a(18:20) == 0)
      a(18:20) = 1
    end where
  end subroutine
end program
