#pragma once
#include_next <mpi.h>

#include "widths.h"

/* A call that is right as written pays nothing, since the optimiser can tell. */
static __inline__ __attribute__((always_inline, nodebug)) MPI_Datatype wrun_fitted_(MPI_Datatype type, unsigned widths, int use) {
  int narrow = type == MPI_LONG || type == MPI_UNSIGNED_LONG;
  int wide = type == MPI_LONG_LONG || type == MPI_UNSIGNED_LONG_LONG || type == MPI_INT64_T || type == MPI_UINT64_T;
  return (narrow && widths & WRUN_WIDE) || (wide && widths & WRUN_NARROW) ? wrun_fit_datatype(type, widths, use) : type;
}

#define WRUN_FIT_BOTH_(type, a, b, use) wrun_fitted_(type, WRUN_BUFFER_WIDTH_(a) | WRUN_BUFFER_WIDTH_(b), WRUN_##use)
#define WRUN_FIT_(type, buffer, use) WRUN_FIT_BOTH_(type, buffer, 0, use)

#define WRUN_SEND_(b, n, t, ...) b, n, WRUN_FIT_(t, b, MESSAGE), __VA_ARGS__
#define MPI_Send(...) MPI_Send(WRUN_SEND_(__VA_ARGS__))
#define MPI_Ssend(...) MPI_Ssend(WRUN_SEND_(__VA_ARGS__))
#define MPI_Bsend(...) MPI_Bsend(WRUN_SEND_(__VA_ARGS__))
#define MPI_Rsend(...) MPI_Rsend(WRUN_SEND_(__VA_ARGS__))
#define MPI_Isend(...) MPI_Isend(WRUN_SEND_(__VA_ARGS__))
#define MPI_Issend(...) MPI_Issend(WRUN_SEND_(__VA_ARGS__))
#define MPI_Ibsend(...) MPI_Ibsend(WRUN_SEND_(__VA_ARGS__))
#define MPI_Irsend(...) MPI_Irsend(WRUN_SEND_(__VA_ARGS__))
#define MPI_Send_init(...) MPI_Send_init(WRUN_SEND_(__VA_ARGS__))
#define MPI_Bcast(...) MPI_Bcast(WRUN_SEND_(__VA_ARGS__))
#define MPI_Ibcast(...) MPI_Ibcast(WRUN_SEND_(__VA_ARGS__))
#define MPI_Pack(...) MPI_Pack(WRUN_SEND_(__VA_ARGS__))

#define WRUN_RECV_(b, n, t, ...) b, n, WRUN_FIT_(t, b, RECEIVED), __VA_ARGS__
#define MPI_Recv(...) MPI_Recv(WRUN_RECV_(__VA_ARGS__))
#define MPI_Irecv(...) MPI_Irecv(WRUN_RECV_(__VA_ARGS__))
#define MPI_Recv_init(...) MPI_Recv_init(WRUN_RECV_(__VA_ARGS__))
#define MPI_Mrecv(...) MPI_Mrecv(WRUN_RECV_(__VA_ARGS__))
#define MPI_Imrecv(...) MPI_Imrecv(WRUN_RECV_(__VA_ARGS__))
#define MPI_Sendrecv_replace(...) MPI_Sendrecv_replace(WRUN_RECV_(__VA_ARGS__))

#define WRUN_REDUCE_(s, r, n, t, ...) s, r, n, WRUN_FIT_BOTH_(t, s, r, MESSAGE), __VA_ARGS__
#define MPI_Reduce(...) MPI_Reduce(WRUN_REDUCE_(__VA_ARGS__))
#define MPI_Ireduce(...) MPI_Ireduce(WRUN_REDUCE_(__VA_ARGS__))
#define MPI_Allreduce(...) MPI_Allreduce(WRUN_REDUCE_(__VA_ARGS__))
#define MPI_Iallreduce(...) MPI_Iallreduce(WRUN_REDUCE_(__VA_ARGS__))
#define MPI_Scan(...) MPI_Scan(WRUN_REDUCE_(__VA_ARGS__))
#define MPI_Exscan(...) MPI_Exscan(WRUN_REDUCE_(__VA_ARGS__))
#define MPI_Reduce_scatter(...) MPI_Reduce_scatter(WRUN_REDUCE_(__VA_ARGS__))
#define MPI_Reduce_scatter_block(...) MPI_Reduce_scatter_block(WRUN_REDUCE_(__VA_ARGS__))

#define WRUN_GATHER_(s, m, st, r, n, rt, ...) s, m, WRUN_FIT_(st, s, MESSAGE), r, n, WRUN_FIT_(rt, r, MESSAGE), __VA_ARGS__
#define MPI_Gather(...) MPI_Gather(WRUN_GATHER_(__VA_ARGS__))
#define MPI_Igather(...) MPI_Igather(WRUN_GATHER_(__VA_ARGS__))
#define MPI_Scatter(...) MPI_Scatter(WRUN_GATHER_(__VA_ARGS__))
#define MPI_Iscatter(...) MPI_Iscatter(WRUN_GATHER_(__VA_ARGS__))
#define MPI_Allgather(...) MPI_Allgather(WRUN_GATHER_(__VA_ARGS__))
#define MPI_Iallgather(...) MPI_Iallgather(WRUN_GATHER_(__VA_ARGS__))
#define MPI_Alltoall(...) MPI_Alltoall(WRUN_GATHER_(__VA_ARGS__))
#define MPI_Ialltoall(...) MPI_Ialltoall(WRUN_GATHER_(__VA_ARGS__))

#define WRUN_GATHERV_(s, m, st, r, n, at, rt, ...) s, m, WRUN_FIT_(st, s, MESSAGE), r, n, at, WRUN_FIT_(rt, r, MESSAGE), __VA_ARGS__
#define MPI_Gatherv(...) MPI_Gatherv(WRUN_GATHERV_(__VA_ARGS__))
#define MPI_Allgatherv(...) MPI_Allgatherv(WRUN_GATHERV_(__VA_ARGS__))

#define MPI_Scatterv(s, m, at, st, r, n, rt, ...) \
  MPI_Scatterv(s, m, at, WRUN_FIT_(st, s, MESSAGE), r, n, WRUN_FIT_(rt, r, MESSAGE), __VA_ARGS__)

#define MPI_Alltoallv(s, m, from, st, r, n, to, rt, c) \
  MPI_Alltoallv(s, m, from, WRUN_FIT_(st, s, MESSAGE), r, n, to, WRUN_FIT_(rt, r, MESSAGE), c)

#define MPI_Sendrecv(s, m, st, to, tag, r, n, rt, ...) \
  MPI_Sendrecv(s, m, WRUN_FIT_(st, s, MESSAGE), to, tag, r, n, WRUN_FIT_(rt, r, RECEIVED), __VA_ARGS__)

#define MPI_Unpack(from, size, at, b, n, t, c) \
  MPI_Unpack(from, size, at, b, n, WRUN_FIT_(t, b, MESSAGE), c)

#define MPI_Get_count(status, t, n) \
  MPI_Get_count(status, wrun_fit_datatype(t, WRUN_UNKNOWN_WIDTH, WRUN_COUNTED), n)

#define WRUN_PUT_(b, n, t, ...) b, n, WRUN_FIT_(t, b, STORED), __VA_ARGS__
#define MPI_Put(...) MPI_Put(WRUN_PUT_(__VA_ARGS__))
#define MPI_Get(...) MPI_Get(WRUN_PUT_(__VA_ARGS__))
#define MPI_Accumulate(...) MPI_Accumulate(WRUN_PUT_(__VA_ARGS__))
#define MPI_Get_accumulate(...) MPI_Get_accumulate(WRUN_PUT_(__VA_ARGS__))

#define MPI_Fetch_and_op(s, r, t, ...) \
  MPI_Fetch_and_op(s, r, WRUN_FIT_BOTH_(t, s, r, STORED), __VA_ARGS__)

#define MPI_Compare_and_swap(s, old, r, t, ...) \
  MPI_Compare_and_swap(s, old, r, WRUN_FIT_BOTH_(t, s, r, STORED), __VA_ARGS__)

#define WRUN_FILE_(f, b, n, t, status) f, b, n, WRUN_FIT_(t, b, STORED), status
#define MPI_File_read(...) MPI_File_read(WRUN_FILE_(__VA_ARGS__))
#define MPI_File_read_all(...) MPI_File_read_all(WRUN_FILE_(__VA_ARGS__))
#define MPI_File_write(...) MPI_File_write(WRUN_FILE_(__VA_ARGS__))
#define MPI_File_write_all(...) MPI_File_write_all(WRUN_FILE_(__VA_ARGS__))

#define WRUN_FILE_AT_(f, at, b, n, t, status) f, at, b, n, WRUN_FIT_(t, b, STORED), status
#define MPI_File_read_at(...) MPI_File_read_at(WRUN_FILE_AT_(__VA_ARGS__))
#define MPI_File_read_at_all(...) MPI_File_read_at_all(WRUN_FILE_AT_(__VA_ARGS__))
#define MPI_File_write_at(...) MPI_File_write_at(WRUN_FILE_AT_(__VA_ARGS__))
#define MPI_File_write_at_all(...) MPI_File_write_at_all(WRUN_FILE_AT_(__VA_ARGS__))
