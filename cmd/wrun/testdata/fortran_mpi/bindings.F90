! The same checks for each binding: build with -DHEADER, -DMODULE or -DF08, and with mixed.c.
#ifdef F08
#define HANDLE(kind) type(kind)
#define STATUSES(name, n) type(MPI_Status) :: name(n)
#define ONE_STATUS(name) type(MPI_Status) :: name
#define TAG_OF(status) status%MPI_TAG
#define TAG_AT(statuses, i) statuses(i)%MPI_TAG
#else
#define HANDLE(kind) integer
#define STATUSES(name, n) integer :: name(MPI_STATUS_SIZE, n)
#define ONE_STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define TAG_OF(status) status(MPI_TAG)
#define TAG_AT(statuses, i) statuses(MPI_TAG, i)
#endif
#define WORLD MPI_COMM_WORLD

module checks
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#ifdef HEADER
  include 'mpif.h'
#endif
  integer, parameter :: aint = MPI_ADDRESS_KIND
  integer :: rank, ranks, left, right, ierr
contains
  subroutine check(ok, what)
    logical, intent(in) :: ok
    character(*), intent(in) :: what
    if (ok) return
    print '(a,i0,2a)', 'rank ', rank, ' failed: ', what
    call MPI_Abort(WORLD, 1, ierr)
  end subroutine
end module

#include "arguments.F90"
#include "callbacks.F90"
#include "sections.F90"

program bindings
  use checks
  use arguments
  use callbacks
  use sections
  implicit none
  call MPI_Init(ierr)
  call MPI_Comm_rank(WORLD, rank, ierr)
  call MPI_Comm_size(WORLD, ranks, ierr)
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  call check_arguments()
  call check_callbacks()
  call check_sections()
  call MPI_Finalize(ierr)
  if (rank == 0) print '(a)', 'ok'
end program
