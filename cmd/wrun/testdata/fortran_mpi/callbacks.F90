! Fortran procedures that MPI calls, and attributes that cross to C.
module callbacks
  use checks
  implicit none
  integer :: errors_seen = 0
  integer(aint) :: last_state = 0, deleted = 0
  logical :: cancelled_complete = .true.
  integer(aint), parameter :: big = 2_aint**40
contains
  subroutine check_callbacks()
    call operations()
    call error_handlers()
    call attributes()
    call generalized_requests()
#ifndef F08
    call from_mpi1()
#endif
  end subroutine

  subroutine keep_first(in, inout, length, datatype)
#ifdef F08
    use, intrinsic :: iso_c_binding
    type(c_ptr), value :: in, inout
    integer, pointer :: from(:), to(:)
#else
    integer :: in(*), inout(*)
#endif
    integer :: length
    HANDLE(MPI_Datatype) :: datatype
    call check(datatype == MPI_INTEGER, 'the type given to an operation')
#ifdef F08
    call c_f_pointer(in, from, [length])
    call c_f_pointer(inout, to, [length])
    to = from
#else
    inout(:length) = in(:length)
#endif
  end subroutine

  subroutine operations()
    HANDLE(MPI_Op) :: op
    integer :: first(2)
    call MPI_Op_create(keep_first, .false., op, ierr)
    call MPI_Allreduce([rank + 3, rank + 4], first, 2, MPI_INTEGER, op, WORLD, ierr)
    call check(all(first == [3, 4]), 'an operation')
    call MPI_Op_free(op, ierr)
  end subroutine

  subroutine count_error(comm, code)
    HANDLE(MPI_Comm) :: comm
    integer :: code
    if (comm == WORLD .and. code == MPI_ERR_RANK) errors_seen = errors_seen + 1
  end subroutine

  subroutine error_handlers()
    HANDLE(MPI_Errhandler) :: handler
    call MPI_Comm_create_errhandler(count_error, handler, ierr)
    call MPI_Comm_set_errhandler(WORLD, handler, ierr)
    call MPI_Send(rank, 1, MPI_INTEGER, ranks, 0, WORLD, ierr)
    call check(errors_seen == 1 .and. ierr == MPI_ERR_RANK, 'an error handler')
    call MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL, ierr)
    call MPI_Errhandler_free(handler, ierr)
  end subroutine

  subroutine add_state(comm, key, state, in, out, flag, ierror)
    HANDLE(MPI_Comm) :: comm
    integer :: key, ierror
    integer(aint) :: state, in, out
    logical :: flag
    out = in + state
    flag = comm == MPI_COMM_SELF
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_deletion(comm, key, value, state, ierror)
    HANDLE(MPI_Comm) :: comm
    integer :: key, ierror
    integer(aint) :: value, state
    deleted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine attributes()
    HANDLE(MPI_Comm) :: copy
    HANDLE(MPI_Win) :: win
    integer :: key, duplicated, cells(3)
    integer(aint) :: value, address
    logical :: found

    call MPI_Comm_create_keyval(add_state, note_deletion, key, big, ierr)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, duplicated, 0_aint, ierr)
    call MPI_Comm_set_attr(MPI_COMM_SELF, key, -5_aint, ierr)
    call c_set_attribute(MPI_COMM_SELF, duplicated, address)
    call MPI_Comm_dup(MPI_COMM_SELF, copy, ierr)
    call MPI_Comm_get_attr(copy, key, value, found, ierr)
    call check(found .and. value == big - 5, 'a copied attribute')
    call c_read_attribute(copy, key, value)
    call check(value == big - 5, "Fortran's attribute in C")
    call MPI_Comm_get_attr(copy, duplicated, value, found, ierr)
    call check(found .and. value == address, "C's attribute in Fortran")
    call c_read_attribute(copy, duplicated, value)
    call check(value == 17, "C's attribute after Fortran has duplicated it")
    call MPI_Comm_free(copy, ierr)
    call check(deleted == big - 5, 'a deleted attribute')

    call MPI_Comm_get_attr(WORLD, MPI_TAG_UB, value, found, ierr)
    call check(found .and. value == huge(0), 'MPI_TAG_UB')
    call MPI_Win_create(cells, 12_aint, 4, MPI_INFO_NULL, WORLD, win, ierr)
    call MPI_Win_get_attr(win, MPI_WIN_SIZE, value, found, ierr)
    call check(value == 12, 'MPI_WIN_SIZE')
    call MPI_Win_get_attr(win, MPI_WIN_BASE, value, found, ierr)
    call MPI_Get_address(cells, address, ierr)
    call check(value == address, 'MPI_WIN_BASE')
    call MPI_Win_free(win, ierr)
  end subroutine

  subroutine query(state, status, ierror)
    integer(aint) :: state
    ONE_STATUS(status)
    integer :: ierror
    TAG_OF(status) = 33
    call MPI_Status_set_cancelled(status, .false., ierror)
  end subroutine

  subroutine release(state, ierror)
    integer(aint) :: state
    integer :: ierror
    last_state = state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(state, complete, ierror)
    integer(aint) :: state
    logical :: complete
    integer :: ierror
    cancelled_complete = complete
    ierror = MPI_SUCCESS
  end subroutine

  subroutine generalized_requests()
    HANDLE(MPI_Request) :: request
    ONE_STATUS(status)
    integer(aint), volatile :: state
    state = big
    call MPI_Grequest_start(query, release, cancel, state, request, ierr)
    state = 0
    call MPI_Cancel(request, ierr)
    call MPI_Grequest_complete(request, ierr)
    call MPI_Wait(request, status, ierr)
    call check(TAG_OF(status) == 33 .and. last_state == big .and. .not. cancelled_complete, 'a generalized request')
  end subroutine

#ifndef F08
  ! These take default integers where their successors take addresses.
  subroutine from_mpi1()
    integer :: key, copy, pair, values(2)
    integer(aint) :: wide
    logical :: found

    call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, key, 0, ierr)
    call MPI_Attr_put(MPI_COMM_SELF, key, -3, ierr)
    call MPI_Comm_dup(MPI_COMM_SELF, copy, ierr)
    values = 1
    call MPI_Attr_get(copy, key, values(1), found, ierr)
    call MPI_Comm_get_attr(copy, key, wide, found, ierr)
    call check(all(values == [-3, 1]) .and. wide == -3, 'an attribute of MPI 1')
    call MPI_Comm_free(copy, ierr)

    call MPI_Type_struct(2, [1, 1], [-8, 8], [MPI_REAL, MPI_REAL], pair, ierr)
    call MPI_Type_extent(pair, values(1), ierr)
    call check(all(values == [20, 1]), 'a type of MPI 1')
    call MPI_Type_free(pair, ierr)
  end subroutine
#endif
end module
