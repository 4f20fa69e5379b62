! Faults that no subscript check sees.
program memory
  use mpi
  implicit none
  integer :: ierr
  integer, volatile :: sink, eight = 8
  call MPI_Init(ierr)
  call blocks()
  call pointers()
  call buffers()
  call values()
  call MPI_Finalize(ierr)
contains
  subroutine fill(a, n)
    integer :: a(*), n
    a(n) = 1 ! overrun:assumed "bytes 32-35"
  end subroutine

  subroutine blocks()
    integer, allocatable :: a(:)
    integer, pointer :: p(:), q(:)
    allocate(a(8)) ! overrun:assumed
    call fill(a, eight + 1)
    allocate(p(4)) ! dangling:pointer
    p = 1
    q => p
    deallocate(p) ! dangling:pointer
    sink = q(eight - 7) ! dangling:pointer
  end subroutine

  subroutine poke(a, n)
    integer :: a(*), n
    a(n) = 1 ! overrun:target "bytes 32-35"
  end subroutine

  subroutine pointers()
    integer, pointer, contiguous :: p(:), q(:)
    integer :: stat
    allocate(p(8)) ! overrun:target
    call poke(p, eight + 1)
    q => p(1:4)
    deallocate(q, stat=stat)
    if (stat == 0) error stop "a section was deallocated"
    deallocate(p)
    allocate(p(0))
    deallocate(p)
    allocate(p(2)) ! dangling:twice
    q => p
    deallocate(p) ! dangling:twice
    deallocate(q, stat=stat) ! dangling:twice
    if (stat == 0) error stop "a target was deallocated twice"
  end subroutine

  subroutine buffers()
    double precision :: reals(4) ! types:real
    integer :: few(2) ! overrun:count
    integer :: rank, room(3)
    reals = 0
    few = 0
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
    call MPI_Bcast(reals, 4, MPI_REAL, 0, MPI_COMM_WORLD, ierr) ! types:real "MPI_REAL"
    if (rank == 0) call MPI_Send(few, 3, MPI_INTEGER, 2, 0, MPI_COMM_WORLD, ierr) ! overrun:count
    if (rank == 2) call MPI_Recv(room, 3, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
  end subroutine

  subroutine values()
    integer :: total ! unset:total "the variable total"
    integer :: i
    real, allocatable :: a(:)
    do i = 1, eight
      total = total + i
    end do
    if (total > 3) sink = 1 ! unset:total
    allocate(a(3)) ! unset:printed
    print *, a(2) ! unset:printed "is printed"
  end subroutine
end program
