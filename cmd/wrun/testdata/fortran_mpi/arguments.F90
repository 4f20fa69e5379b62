! Arguments whose form differs from C's.
module arguments
  use checks
  implicit none
contains
  subroutine check_arguments()
    call strings()
    call logicals()
    call indices()
    call arrays_of_handles()
    call special_addresses()
    call memory()
  end subroutine

  subroutine strings()
    character(MPI_MAX_OBJECT_NAME) :: name
    character(8) :: word
    character(4) :: packed
    HANDLE(MPI_Info) :: info
    integer :: length
    integer(aint) :: position
    logical :: found

    word = 'mine'
    if (rank == 0) word = 'the root'
    call MPI_Bcast(word(5:8), 4, MPI_CHARACTER, 0, WORLD, ierr)
    call check(ierr == MPI_SUCCESS .and. word(5:8) == 'root', 'a string as a buffer')
    position = 0
    call MPI_Pack_external('external32', 65, 1, MPI_INTEGER, packed, 4_aint, position, ierr)
    call check(packed == repeat(char(0), 3)//'A', 'a string before a character buffer')

    name = repeat('x', len(name))
    call MPI_Comm_set_name(MPI_COMM_SELF, ' me  ', ierr)
    call MPI_Comm_get_name(MPI_COMM_SELF, name, length, ierr)
    call check(name == ' me' .and. length == 3, 'a name')

    call MPI_Info_create(info, ierr)
    call MPI_Info_set(info, ' key ', ' value ', ierr)
    length = 0
    call MPI_Info_get_string(info, 'key', length, word, found, ierr)
    call check(found .and. length == 5 .and. word(5:8) == 'root', 'the length of a value')
    length = 3
    call MPI_Info_get_string(info, 'key', length, word, found, ierr)
    call check(length == 5 .and. word == 'val', 'a truncated value')
    length = huge(length)
    call MPI_Info_get_string(info, 'other', length, word, found, ierr)
    call check(.not. found .and. length == huge(length) .and. word == 'val', 'a missing key')
    call MPI_Info_free(info, ierr)
    call check(info == MPI_INFO_NULL, 'a freed handle')
  end subroutine

  subroutine logicals()
    logical :: votes(3), periodic(2)
    integer :: dims(2), coords(2), bytes
    HANDLE(MPI_Comm) :: grid

    votes = [.true., rank == 0, .true.]
    call MPI_Allreduce(MPI_IN_PLACE, votes, 3, MPI_LOGICAL, MPI_LAND, WORLD, ierr)
    call check(all(votes .eqv. [.true., .false., .true.]), 'a logical reduction')
    call MPI_Cart_create(WORLD, 2, [ranks, 1], [.false., .true.], .false., grid, ierr)
    call MPI_Cart_get(grid, 2, dims, periodic, coords, ierr)
    call check(all(periodic .eqv. [.false., .true.]), 'periods')
    call MPI_Comm_free(grid, ierr)
    call MPI_Sizeof([(1d0, 2d0)], bytes, ierr)
    call check(bytes == 16, 'MPI_Sizeof')
  end subroutine

  subroutine indices()
    integer, parameter :: many = 40
    HANDLE(MPI_Request) :: requests(many)
    STATUSES(statuses, many)
    ONE_STATUS(status)
    integer :: got(many), which(many), index, done
    logical :: flag

    requests = MPI_REQUEST_NULL
    call MPI_Testany(many, requests, index, flag, status, ierr)
    call check(flag .and. index == MPI_UNDEFINED, 'no index')
    call MPI_Irecv(got(1), 1, MPI_INTEGER, left, 1, WORLD, requests(1), ierr)
    call MPI_Send(rank, 1, MPI_INTEGER, right, 1, WORLD, ierr)
    call MPI_Waitany(many, requests, index, status, ierr)
    call check(index == 1 .and. TAG_OF(status) == 1, 'the first index')
    call MPI_Irecv(got(many), 1, MPI_INTEGER, left, 2, WORLD, requests(many), ierr)
    call MPI_Send(rank, 1, MPI_INTEGER, right, 2, WORLD, ierr)
    call MPI_Waitsome(many, requests, done, which, statuses, ierr)
    call check(done == 1 .and. which(1) == many .and. TAG_AT(statuses, 1) == 2, 'the last index')
    call check(all(requests == MPI_REQUEST_NULL), 'completed requests')
  end subroutine

  subroutine arrays_of_handles()
    HANDLE(MPI_Datatype) :: types(ranks), pair, parts(2)
    HANDLE(MPI_Comm) :: ring
    HANDLE(MPI_Request) :: request
    integer :: mine(ranks), got(ranks), ones(ranks), places(ranks), integers(3), i
    integer(aint) :: addresses(2)

    types = MPI_INTEGER
    ones = 1
    places = [(4*i, i=0, ranks - 1)]
    mine = rank
    call MPI_Ialltoallw(mine, ones, places, types, got, ones, places, types, WORLD, request, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call check(all(got == places/4), 'MPI_Ialltoallw')

    call MPI_Dist_graph_create_adjacent(WORLD, 2, [left, rank], MPI_UNWEIGHTED, 2, [right, rank], MPI_UNWEIGHTED, &
                                        MPI_INFO_NULL, .false., ring, ierr)
    addresses = [0, 4]
    call MPI_Neighbor_alltoallw(mine, ones, addresses, types, got, ones, addresses, types, ring, ierr)
    call check(all(got(1:2) == [left, rank]), 'MPI_Neighbor_alltoallw')
    call MPI_Comm_free(ring, ierr)

    call MPI_Type_create_struct(2, [1, 1], [0_aint, 2_aint**33], [MPI_REAL, MPI_LOGICAL], pair, ierr)
    call MPI_Type_get_contents(pair, 3, 2, 2, integers, addresses, parts, ierr)
    call check(addresses(2) == 2_aint**33 .and. all(parts == [MPI_REAL, MPI_LOGICAL]), 'the contents of a type')
    call MPI_Type_free(pair, ierr)
  end subroutine

  subroutine special_addresses()
    integer, asynchronous :: value
    integer(aint) :: address(1)
    HANDLE(MPI_Datatype) :: absolute
    logical :: same

    value = rank + 7
    call MPI_Get_address(value, address(1), ierr)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, ierr)
    call MPI_Type_commit(absolute, ierr)
    call MPI_F_sync_reg(value)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, WORLD, ierr)
    call MPI_F_sync_reg(value)
    call check(value == 7, 'MPI_BOTTOM')
    call MPI_Type_free(absolute, ierr)
    call check(MPI_Aint_diff(MPI_Aint_add(address(1), 2_aint**32), address(1)) == 2_aint**32, 'address arithmetic')
    call check(MPI_Wtick() > 0 .and. PMPI_Wtime() >= 0, 'clocks')

    call MPI_Sendrecv_replace(value, 1, MPI_INTEGER, right, 5, left, 5, WORLD, MPI_STATUS_IGNORE, ierr)
    call check(TAG_OF(MPI_STATUS_IGNORE) == 0, 'an ignored status')
    call c_knows_ignore(MPI_STATUS_IGNORE, same)
    call check(same, 'MPI_F_STATUS_IGNORE')
  end subroutine

  subroutine memory()
    use, intrinsic :: iso_c_binding
    type(c_ptr) :: base, same
    integer, pointer :: values(:)
    integer, target :: attached(300)
    integer :: bytes

    call MPI_Alloc_mem(40_aint, MPI_INFO_NULL, base, ierr)
    call c_f_pointer(base, values, [10])
    values = 1
    call MPI_Sendrecv(base, 8, MPI_BYTE, 0, 0, same, 8, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierr)
    call check(c_associated(base, same), 'a type(c_ptr) as a buffer')
    call MPI_Free_mem(values, ierr)

    attached = 9
    call MPI_Buffer_attach(attached, 1200, ierr)
#ifdef F08
    call MPI_Buffer_detach(base, bytes, ierr)
    call check(c_associated(base, c_loc(attached)), 'the address of a detached buffer')
#else
    call MPI_Buffer_detach(attached, bytes, ierr)
#endif
    call check(bytes == 1200 .and. all(attached == 9), 'a detached buffer')
  end subroutine
end module
