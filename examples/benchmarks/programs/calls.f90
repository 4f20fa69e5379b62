! Some of comm.c's rows through `use mpi`, on 2 ranks. Prints "row microseconds-per-operation".
program calls
  use mpi
  implicit none
  integer, parameter :: large = 131072, halo = 256
  integer :: rank, other, window, ierr
  integer(MPI_ADDRESS_KIND) :: bytes = 8, zero = 0
  real(8), asynchronous :: out(large), in(large), exposed(1)

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  other = 1 - rank
  out = 1
  call MPI_Win_create(exposed, bytes, 8, MPI_INFO_NULL, MPI_COMM_WORLD, window, ierr)
  call measure('put8-create', 1)
  call measure('sendrecv8', 2)
  call measure('halo2k', 3)
  call measure('bcast8', 4)
  call measure('bcast1m', 5)
  call measure('allreduce8', 6)
  call measure('allreduce1m', 7)
  call MPI_Win_free(window, ierr)
  call MPI_Finalize(ierr)

contains

  subroutine once(row)
    integer, intent(in) :: row
    integer :: requests(4), k

    select case (row)
    case (1)
      if (rank /= 0) return
      call MPI_Put(out, 1, MPI_DOUBLE_PRECISION, other, zero, 1, MPI_DOUBLE_PRECISION, window, ierr)
      call MPI_Win_flush(other, window, ierr)
    case (2)
      call MPI_Sendrecv(out, 1, MPI_DOUBLE_PRECISION, other, 0, in, 1, MPI_DOUBLE_PRECISION, other, 0, &
                        MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
    case (3)
      do k = 1, 2
        call MPI_Irecv(in(k * halo), halo, MPI_DOUBLE_PRECISION, other, k, MPI_COMM_WORLD, requests(k), ierr)
      end do
      do k = 1, 2
        call MPI_Isend(out(k * halo), halo, MPI_DOUBLE_PRECISION, other, k, MPI_COMM_WORLD, requests(2 + k), ierr)
      end do
      call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, ierr)
    case (4)
      call MPI_Bcast(out, 1, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierr)
    case (5)
      call MPI_Bcast(out, large, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierr)
    case (6)
      call MPI_Allreduce(out, in, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr)
    case (7)
      call MPI_Allreduce(out, in, large, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr)
    end select
  end subroutine

  ! Doubles the number of turns until they take long enough on every rank.
  subroutine measure(name, row)
    character(*), intent(in) :: name
    integer, intent(in) :: row
    integer :: turns, i
    real(8) :: spent

    call MPI_Win_lock_all(0, window, ierr)
    turns = 1
    spent = 0
    do while (spent < 0.05)
      turns = 2 * turns
      call MPI_Barrier(MPI_COMM_WORLD, ierr)
      spent = MPI_Wtime()
      do i = 1, turns
        call once(row)
      end do
      spent = MPI_Wtime() - spent
      call MPI_Allreduce(MPI_IN_PLACE, spent, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, ierr)
    end do
    call MPI_Win_unlock_all(window, ierr)
    if (rank == 0) print '(a, 1x, f12.4)', name, spent / turns * 1e6
  end subroutine
end program
