! Handles with types, a status with components, and no ierror.
program f08
  use mpi_f08
  implicit none
  type(MPI_Comm) :: ring
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: statuses(2)
  integer :: me, ranks, left, got, count, ierror
  call MPI_Init()
  call MPI_Comm_dup(MPI_COMM_WORLD, ring, ierror)
  call MPI_Comm_rank(ring, me)
  call MPI_Comm_size(comm=ring, size=ranks)
  left = modulo(me - 1, ranks)
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, ring, requests(2))
  call MPI_Isend(me, 1, MPI_INTEGER, modulo(me + 1, ranks), 7, ring, requests(1))
  call MPI_Waitall(2, requests, statuses)
  call MPI_Get_count(statuses(2), MPI_INTEGER, count)
  if (got /= left .or. statuses(2)%MPI_SOURCE /= left .or. statuses(2)%MPI_TAG /= 7 .or. count /= 1) error stop 'status'
  if (requests(1) /= MPI_REQUEST_NULL .or. ring%MPI_VAL == MPI_COMM_WORLD%MPI_VAL) error stop 'handles'
  call MPI_Allreduce(MPI_IN_PLACE, count, 1, MPI_INTEGER, MPI_SUM, ring)
  if (me == 0 .and. count == ranks) print '(a)', 'ok'
  call MPI_Finalize()
end program
