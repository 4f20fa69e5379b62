! Passes to MPI every form of argument: scalars, sections, strings, components and expressions.
! It is standard Fortran, and passes under gfortran with MPICH too.
module checks
  implicit none
  include 'mpif.h'
  integer :: rank, ranks, left, right, ierr

  type padded
    sequence
    integer :: small
    integer(8) :: wide
  end type
contains
  subroutine check(ok, what)
    logical, intent(in) :: ok
    character(*), intent(in) :: what
    if (ok) return
    print *, 'rank', rank, 'failed: ', what
    call MPI_Abort(MPI_COMM_WORLD, 1, ierr)
  end subroutine

  subroutine broadcast(values)
    real(8) :: values(:)
    call MPI_Bcast(values, size(values), MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierr)
  end subroutine

  subroutine double_assumed_size(values, n)
    integer :: n, values(*)
    values(1:n) = 2*values(1:n)
  end subroutine

  subroutine double_explicit_shape(values, n)
    integer :: n, values(n)
    values = 2*values
  end subroutine
end module

program traps
  use checks
  implicit none
  integer :: hosted(3), total

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)

  call many_types()
  call sections()
  call strings()
  call logicals()
  call requests()
  call addresses()
  call callbacks()
  call from_inside()
  call check(all(hosted == ranks) .and. total == ranks, 'host variables')

  call MPI_Barrier(MPI_COMM_WORLD, ierr)
  if (rank == 0) print '(a)', 'ok'
  call MPI_Finalize(ierr)
contains
  subroutine from_inside()
    hosted = 1
    call MPI_Allreduce(MPI_IN_PLACE, hosted, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
    call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  end subroutine
end program

subroutine many_types()
  use checks
  implicit none
  integer(1) :: byte
  integer(8) :: wide(2)
  real :: cube(2, 2, 2)
  complex(8), allocatable :: waves(:, :, :, :)
  type(padded), allocatable :: records(:)
  integer, allocatable :: after(:)
  integer :: i

  byte = int(rank + 5, 1)
  wide = 2_8**40 + rank
  cube = rank
  allocate (waves(2, 1, 2, 2), records(50), after(100))
  waves = cmplx(1, rank, 8)
  after = 7
  do i = 1, 50
    records(i) = padded(i + rank, 2_8**35*i)
  end do
  call MPI_Bcast(byte, 1, MPI_INTEGER1, 0, MPI_COMM_WORLD, ierr)
  call MPI_Bcast(wide, 2, MPI_INTEGER8, 0, MPI_COMM_WORLD, ierr)
  call MPI_Bcast(cube, 8, MPI_REAL, ranks - 1, MPI_COMM_WORLD, ierr)
  call MPI_Bcast(records, 50*16, MPI_BYTE, 0, MPI_COMM_WORLD, ierr)
  call MPI_Allreduce(MPI_IN_PLACE, waves, 8, MPI_DOUBLE_COMPLEX, MPI_SUM, MPI_COMM_WORLD, ierr)
  call check(byte == 5 .and. all(wide == 2_8**40) .and. all(nint(cube) == ranks - 1), 'broadcasts')
  call check(records(50)%small == 50 .and. records(50)%wide == 2_8**35*50 .and. all(after == 7), 'derived type')
  call check(nint(real(waves(2, 1, 2, 2))) == ranks, 'in place')
end subroutine

subroutine sections()
  use checks
  implicit none
  integer :: grid(4, 5), want(4, 5), i, status(MPI_STATUS_SIZE), count
  real(8) :: line(6)

  grid = reshape([(100*rank + i, i=1, 20)], [4, 5])
  want = grid
  want(4, :) = grid(1, :) + 100*(left - rank)
  call MPI_Sendrecv(grid(1, :), 5, MPI_INTEGER, right, 7, grid(4, :), 5, MPI_INTEGER, left, 7, MPI_COMM_WORLD, status, ierr)
  call MPI_Get_count(status, MPI_INTEGER, count, ierr)
  call check(all(grid == want), 'rows')
  call check(status(MPI_SOURCE) == left .and. status(MPI_TAG) == 7 .and. count == 5, 'status')

  grid = 1
  call MPI_Allreduce(MPI_IN_PLACE, grid(2:3, 5:1:-2), 6, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  call check(sum(grid) == 14 + 6*ranks .and. grid(3, 3) == ranks .and. grid(3, 2) == 1, 'a reversed box')

  line = rank
  call broadcast(line(2::2))
  call check(all(nint(line) == [rank, 0, rank, 0, rank, 0]), 'a section behind a dummy')

  grid = 1
  call double_assumed_size(grid(2, :), 5)
  call double_explicit_shape(grid(4, 1), 2)
  call check(all(grid(2, :) == 2) .and. grid(4, 1) == 2 .and. grid(1, 2) == 2 .and. sum(grid) == 27, 'own routines')
end subroutine

subroutine strings()
  use checks
  implicit none
  character(8) :: word
  character(3) :: words(2)
  character(MPI_MAX_OBJECT_NAME) :: name
  integer :: info, length
  logical :: found

  word = 'mine'
  words = ['abc', 'def']
  if (rank == 0) word = 'the root'
  if (rank == 0) words = ['uvw', 'xyz']
  call MPI_Bcast(word(5:8), 4, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierr)
  call MPI_Bcast(words, 6, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierr)
  call check(word == 'mineroot' .or. rank == 0, 'a substring')
  call check(words(1) == 'uvw' .and. words(2) == 'xyz', 'an array of strings')

  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierr)
  call check(name == 'MPI_COMM_WORLD' .and. length == 14, 'a name')
  call MPI_Info_create(info, ierr)
  call MPI_Info_set(info, ' key ', 'value  ', ierr)
  call MPI_Info_get(info, 'key', len(word), word, found, ierr)
  call check(found .and. word == 'value', 'an info value')
  call MPI_Info_get(info, 'other', len(word), word, found, ierr)
  call check(.not. found .and. word == 'value', 'a missing key')
  call MPI_Info_free(info, ierr)
end subroutine

subroutine logicals()
  use checks
  implicit none
  logical :: votes(4), periodic(2)
  integer :: grid, dims(2), coords(2)

  votes = [.true., rank == 0, .true., .true.]
  call MPI_Allreduce(MPI_IN_PLACE, votes, 3, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, ierr)
  call check(votes(1) .and. .not. votes(2) .and. votes(3) .and. votes(4), 'a logical reduction')
  call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.false., .true.], .false., grid, ierr)
  call MPI_Cart_get(grid, 2, dims, periodic, coords, ierr)
  call check(.not. periodic(1) .and. periodic(2) .and. coords(1) == rank, 'periods')
  call MPI_Comm_free(grid, ierr)
end subroutine

subroutine requests()
  use checks
  implicit none
  integer :: grid(3, 2), pending(2), index

  grid = rank
  pending = MPI_REQUEST_NULL
  call MPI_Irecv(grid(:, 2), 3, MPI_INTEGER, left, 0, MPI_COMM_WORLD, pending(2), ierr)
  call MPI_Send(grid(1, 1), 3, MPI_INTEGER, right, 0, MPI_COMM_WORLD, ierr)
  call MPI_Waitany(2, pending, index, MPI_STATUS_IGNORE, ierr)
  call check(index == 2 .and. all(grid(:, 2) == left), 'an index')
  call MPI_Waitall(2, pending, MPI_STATUSES_IGNORE, ierr)
  call check(all(MPI_STATUS_IGNORE == 0), 'an ignored status')
end subroutine

subroutine addresses()
  use iso_c_binding
  use checks
  implicit none
  integer, allocatable, target :: values(:, :)
  integer, pointer :: alias(:)
  integer(8) :: lower, extent
  integer(MPI_ADDRESS_KIND) :: first, second, limit
  logical :: found

  allocate (values(0:1, 2))
  values = reshape([1, 2, 3, 4], [2, 2])
  call c_f_pointer(c_loc(values), alias, [4])
  call check(all(alias == [1, 2, 3, 4]), 'the address of an allocatable')

  lower = -1
  extent = -1
  call MPI_Type_get_extent(MPI_REAL8, lower, extent, ierr)
  call check(lower == 0 .and. extent == 8, 'addresses of 8 bytes')
  call MPI_Get_address(values(0, 1), first, ierr)
  call MPI_Get_address(values(0, 2), second, ierr)
  call check(second - first == 8, 'a displacement')
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, limit, found, ierr)
  call check(found .and. limit >= 32767, 'a predefined attribute')
end subroutine

subroutine callbacks()
  use checks
  implicit none
  external :: join_digits, count_error
  integer :: op, digits, want, i, key, copy, handler, errors
  integer(MPI_ADDRESS_KIND) :: value
  logical :: found
  common /seen/ errors

  call MPI_Op_create(join_digits, .false., op, ierr)
  call MPI_Allreduce(rank + 1, digits, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierr)
  want = 0
  do i = 1, ranks
    want = 10*want + i
  end do
  call check(digits == want, 'an operation')

  value = 42
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, value, ierr)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, value, ierr)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierr)
  value = 0
  call MPI_Comm_get_attr(copy, key, value, found, ierr)
  call check(found .and. value == 42, 'a copied attribute')

  errors = 0
  call MPI_Comm_create_errhandler(count_error, handler, ierr)
  call MPI_Comm_set_errhandler(copy, handler, ierr)
  call MPI_Send(i, 1, MPI_INTEGER, ranks, 0, copy, ierr)
  call check(errors == 1 .and. ierr /= MPI_SUCCESS, 'an error handler')
end subroutine

subroutine join_digits(in, inout, count, datatype)
  implicit none
  integer :: count, datatype, in(count), inout(count), shift
  shift = 10
  do while (shift <= inout(1))
    shift = 10*shift
  end do
  inout(1) = in(1)*shift + inout(1)
end subroutine

subroutine count_error(comm, code)
  implicit none
  integer :: comm, code, errors
  common /seen/ errors
  errors = errors + 1
end subroutine
