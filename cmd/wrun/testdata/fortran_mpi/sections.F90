! Sections with gaps, in calls that use their buffers after they return.
module sections
  use checks
  implicit none
  type point
    real(8) :: x
    integer :: id
    character(3) :: label
  end type
contains
  subroutine check_sections()
    integer, allocatable :: long(:, :)
    integer :: i
    call datatypes_within_a_section()
    call components()
    allocate (long(2, 50000))
    long(1, :) = [(rank + i, i=1, size(long, 2))]
    call long_messages(long(1, :), long(2, :))
    call persistent()
    call partitioned()
    call collectives()
    call one_sided()
    call files()
    call through_a_caller()
  end subroutine

  ! Two receives fill parts of one section, while the program changes the rest.
  subroutine datatypes_within_a_section()
    integer, asynchronous :: grid(3, 8)
    HANDLE(MPI_Datatype) :: every_third
    HANDLE(MPI_Request) :: requests(2)

    call MPI_Type_vector(2, 1, 3, MPI_INTEGER, every_third, ierr)
    call MPI_Type_commit(every_third, ierr)
    grid = -1
    call MPI_Irecv(grid(2, 8:1:-1), 1, every_third, left, 1, WORLD, requests(1), ierr)
    call MPI_Irecv(grid(2, :), 3, MPI_INTEGER, left, 2, WORLD, requests(2), ierr)
    grid(2, 6) = 66
    call MPI_Barrier(WORLD, ierr)
    call MPI_Send([rank, 5], 2, MPI_INTEGER, right, 1, WORLD, ierr)
    call MPI_Send([1, 2], 2, MPI_INTEGER, right, 2, WORLD, ierr)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
    call check(all(grid(2, :) == [1, 2, -1, -1, 5, 66, -1, left]) .and. all(grid(1::2, :) == -1), 'datatypes within a section')
    call MPI_Type_free(every_third, ierr)
  end subroutine

  subroutine components()
    type(point), asynchronous :: points(3)
    HANDLE(MPI_Request) :: requests(2)
    logical :: done

    points = point(0.5d0, 0, 'abc')
    call MPI_Irecv(points%id, 3, MPI_INTEGER, left, 1, WORLD, requests(1), ierr)
    call MPI_Irecv(points%label(2:3), 5, MPI_CHARACTER, left, 2, WORLD, requests(2), ierr)
    points(3)%label(3:3) = '!'
    call MPI_Barrier(WORLD, ierr)
    call MPI_Send([1, 2, rank], 3, MPI_INTEGER, right, 1, WORLD, ierr)
    call MPI_Send('12345', 5, MPI_CHARACTER, right, 2, WORLD, ierr)
    done = .false.
    do while (.not. done)
      call MPI_Request_get_status(requests(1), done, MPI_STATUS_IGNORE, ierr)
    end do
    call check(all(points%id == [1, 2, left]), 'a component, before its request is freed')
    points%id = 9
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, ierr)
    call c_wait(requests(2))
    call check(all(points%id == 9) .and. all(points%x == 0.5d0), 'a component, after its request is freed')
    call check(all(points%label == ['a12', 'a34', 'a5!']), 'substrings, completed in C')
  end subroutine

  ! These are read only once their receives are posted, long after a freed copy would have been reused.
  subroutine long_messages(mine, got)
    integer, intent(in) :: mine(:)
    integer, intent(out) :: got(:)
    HANDLE(MPI_Request) :: waited, freed
    integer :: i, round

    call MPI_Isend(mine, size(mine), MPI_INTEGER, right, 0, WORLD, waited, ierr)
    do round = 1, 2
      call MPI_Isend(mine, size(mine), MPI_INTEGER, right, round, WORLD, freed, ierr)
      call MPI_Request_free(freed, ierr)
      got = 0
      call MPI_Bcast(got, 1, MPI_INTEGER, 0, WORLD, ierr)
      call MPI_Recv(got, size(got), MPI_INTEGER, left, round, WORLD, MPI_STATUS_IGNORE, ierr)
      call check(all(got == [(left + i, i=1, size(got))]), 'a send whose request is freed')
    end do
    got = 0
    call MPI_Recv(got, size(got), MPI_INTEGER, left, 0, WORLD, MPI_STATUS_IGNORE, ierr)
    call MPI_Wait(waited, MPI_STATUS_IGNORE, ierr)
    call check(all(got == [(left + i, i=1, size(got))]), 'a long send')
    call MPI_Barrier(WORLD, ierr)
    call MPI_Bcast(got(1), 1, MPI_INTEGER, 0, WORLD, ierr) ! an element of an assumed-shape array must compile
  end subroutine

  subroutine persistent()
    integer, asynchronous :: grid(2, 3)
    HANDLE(MPI_Request) :: requests(2)
    integer :: step

    grid = 0
    call MPI_Recv_init(grid(2, :), 3, MPI_INTEGER, left, 0, WORLD, requests(1), ierr)
    call MPI_Send_init(grid(1, :), 3, MPI_INTEGER, right, 0, WORLD, requests(2), ierr)
    do step = 1, 3
      grid(1, :) = [rank, step, 7]
      grid(2, :) = -1
      call MPI_Startall(2, requests, ierr)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
      call check(all(grid(2, :) == [left, step, 7]), 'persistent requests')
    end do
    grid = 4
    call MPI_Request_free(requests(1), ierr)
    call MPI_Request_free(requests(2), ierr)
    call check(all(grid == 4), 'freed persistent requests')
  end subroutine

  subroutine partitioned()
    integer, asynchronous :: grid(2, 2)
    HANDLE(MPI_Request) :: requests(2)
    integer :: part
    logical :: arrived

    grid = 0
    call MPI_Precv_init(grid(2, :), 2, 1_MPI_COUNT_KIND, MPI_INTEGER, left, 0, WORLD, MPI_INFO_NULL, requests(1), ierr)
    call MPI_Psend_init(grid(1, :), 2, 1_MPI_COUNT_KIND, MPI_INTEGER, right, 0, WORLD, MPI_INFO_NULL, requests(2), ierr)
    call MPI_Startall(2, requests, ierr)
    do part = 0, 1
      grid(1, part + 1) = 10 + part
      call MPI_Pready(part, requests(2), ierr)
    end do
    arrived = .false.
    do while (.not. arrived)
      call MPI_Parrived(requests(1), 1, arrived, ierr)
    end do
    call check(grid(2, 2) == 11, 'a partition')
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
    call MPI_Request_free(requests(1), ierr)
    call MPI_Request_free(requests(2), ierr)
  end subroutine

  subroutine collectives()
    integer, asynchronous :: grid(3, 2*ranks)
    integer :: ones(ranks), places(ranks), i
    HANDLE(MPI_Request) :: request

    grid = 1
    call MPI_Iallreduce(grid(1, :), grid(3, :), 2, MPI_INTEGER, MPI_SUM, WORLD, request, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call check(all(grid(3, :2) == ranks) .and. count(grid /= 1) == 2, 'MPI_Iallreduce')

    ones = 1
    places = [(2*i, i=0, ranks - 1)]
    grid = -1
    call MPI_Allgatherv_init(MPI_IN_PLACE, 0, MPI_INTEGER, grid(2, :), ones, places, MPI_INTEGER, WORLD, MPI_INFO_NULL, &
                             request, ierr)
    grid(2, 2*rank + 1) = 2*rank
    call MPI_Start(request, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call check(all(grid(2, 1::2) == places) .and. count(grid /= -1) == ranks, 'MPI_Allgatherv_init')
    call MPI_Request_free(request, ierr)
  end subroutine

  subroutine one_sided()
    integer, asynchronous :: cells(4), grid(3, 4)
    HANDLE(MPI_Win) :: win
    HANDLE(MPI_Request) :: request
    integer :: round

    cells = 0
    call MPI_Win_create(cells, 16_aint, 4, MPI_INFO_NULL, WORLD, win, ierr)
    grid = rank + 1
    call MPI_Win_fence(0, win, ierr)
    call MPI_Put(grid(1:3:2, :), 3, MPI_INTEGER, right, 0_aint, 3, MPI_INTEGER, win, ierr)
    call MPI_Win_fence(0, win, ierr)
    call check(all(cells == [left + 1, left + 1, left + 1, 0]), 'MPI_Put')
    grid = -1
    call MPI_Get(grid(2, :), 2, MPI_INTEGER, right, 2_aint, 2, MPI_INTEGER, win, ierr)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, win, ierr)
    call check(all(grid(2, :) == [rank + 1, 0, -1, -1]), 'MPI_Get and a fence')

    call MPI_Win_lock_all(0, win, ierr)
    ! Later rounds take the C SDK's short cut, which never reaches the host.
    do round = 1, 3
      grid = -round
      call MPI_Get(grid(2, :), 4, MPI_INTEGER, right, 0_aint, 4, MPI_INTEGER, win, ierr)
      call MPI_Win_flush(right, win, ierr)
      call check(all(grid(2, :) == [rank + 1, rank + 1, rank + 1, 0]), 'MPI_Get and a flush')
      grid = -round
      call MPI_Rget(grid(2, :), 4, MPI_INTEGER, right, 0_aint, 4, MPI_INTEGER, win, request, ierr)
      call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
      call check(all(grid(2, :) == [rank + 1, rank + 1, rank + 1, 0]), 'MPI_Rget')
    end do
    grid = 5
    call MPI_Rget_accumulate(grid(1, :), 2, MPI_INTEGER, grid(3, :), 2, MPI_INTEGER, right, 2_aint, 2, MPI_INTEGER, MPI_SUM, &
                             win, request, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call MPI_Win_unlock_all(win, ierr)
    call check(all(grid(3, :) == [rank + 1, 0, 5, 5]) .and. all(grid(2, :) == 5), 'MPI_Rget_accumulate')
    call MPI_Win_free(win, ierr)
    call check(cells(4) == 5, 'its origin')
  end subroutine

  subroutine files()
    integer, asynchronous :: grid(3, 4)
    HANDLE(MPI_File) :: file
    HANDLE(MPI_Request) :: request
    integer(MPI_OFFSET_KIND) :: offset

    call MPI_File_open(WORLD, ' sections.dat ', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &
                       file, ierr)
    call check(ierr == MPI_SUCCESS, 'MPI_File_open')
    offset = 16*rank
    grid = 0
    grid(1, :) = [1, 2, 3, rank]
    call MPI_File_iwrite_at(file, offset, grid(1, :), 4, MPI_INTEGER, request, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call MPI_File_iread_at(file, offset, grid(2, :), 4, MPI_INTEGER, request, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call MPI_File_read_at_all_begin(file, offset, grid(3, :), 4, MPI_INTEGER, ierr)
    call MPI_File_read_at_all_end(file, grid(3, :), MPI_STATUS_IGNORE, ierr)
    call check(all(grid == spread([1, 2, 3, rank], 1, 3)), 'files')
    call MPI_File_close(file, ierr)
  end subroutine

  ! Here the copy is made for a procedure of the program's, which may or may not wait for what it starts.
  subroutine through_a_caller()
    integer, asynchronous :: grid(2, 4)
    HANDLE(MPI_Request) :: request

    grid = 0
    call receive_odd(grid(1, :), request, .true.)
    call check(all(grid(1, :) == [left, 8, 2, 0]), 'a procedure that waits')
    grid = 0
    call receive_odd(grid(1, :), request, .false.)
    call MPI_Send([rank, 2], 2, MPI_INTEGER, right, 0, WORLD, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call check(all(grid(1, :) == [left, 8, 2, 0]), 'a procedure that does not wait')
  end subroutine

  subroutine receive_odd(values, request, waits)
    integer :: values(4)
    HANDLE(MPI_Request) :: request
    logical, intent(in) :: waits

    values(2) = 8
    call MPI_Irecv(values(1::2), 2, MPI_INTEGER, left, 0, WORLD, request, ierr)
    call MPI_Barrier(WORLD, ierr)
    if (.not. waits) return
    call MPI_Send([rank, 2], 2, MPI_INTEGER, right, 0, WORLD, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call check(values(3) == 2, 'inside a procedure that waits')
  end subroutine
end module
