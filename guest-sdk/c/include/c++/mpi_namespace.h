// The part of MPI-2's C++ bindings that courses use. wrun includes it in a file that names MPI::.
#pragma once
#pragma GCC system_header
#include <mpi.h>

// With no lines of their own, calls are placed at the user's.
#define WRUN_THIN __attribute__((always_inline, nodebug)) inline

namespace MPI {
typedef MPI_Aint Aint;
typedef MPI_Offset Offset;

// A Handle converts to and from the C handle, which also compares it.
template <class C> struct Handle {
  C handle;
  operator C() const { return handle; }
};

struct Op : Handle<MPI_Op> {
  Op(MPI_Op op = MPI_OP_NULL) { handle = op; }
};

struct Datatype : Handle<MPI_Datatype> {
  Datatype(MPI_Datatype type = MPI_DATATYPE_NULL) { handle = type; }
  WRUN_THIN void Commit() { MPI_Type_commit(&handle); }
  WRUN_THIN void Free() { MPI_Type_free(&handle); }
  WRUN_THIN int Get_size() const { int size; return MPI_Type_size(handle, &size), size; }
  WRUN_THIN void Get_extent(Aint &lb, Aint &extent) const { MPI_Type_get_extent(handle, &lb, &extent); }
  WRUN_THIN Datatype Create_contiguous(int count) const { MPI_Datatype t; return MPI_Type_contiguous(count, handle, &t), t; }
  WRUN_THIN Datatype Create_vector(int count, int length, int stride) const { MPI_Datatype t; return MPI_Type_vector(count, length, stride, handle, &t), t; }
  WRUN_THIN Datatype Create_resized(Aint lb, Aint extent) const { MPI_Datatype t; return MPI_Type_create_resized(handle, lb, extent, &t), t; }
  WRUN_THIN static Datatype Create_struct(int count, const int lengths[], const Aint at[], const Datatype types[]) {
    MPI_Datatype t;
    return MPI_Type_create_struct(count, lengths, at, reinterpret_cast<const MPI_Datatype *>(types), &t), t;
  }
};

struct Status : MPI_Status {
  int Get_source() const { return MPI_SOURCE; }
  int Get_tag() const { return MPI_TAG; }
  int Get_error() const { return MPI_ERROR; }
  WRUN_THIN int Get_count(Datatype type) const { int count; return MPI_Get_count(this, type, &count), count; }
};

// An OptionalStatus is the last argument of calls that have a form without it.
struct OptionalStatus {
  MPI_Status *to;
  OptionalStatus() : to(MPI_STATUS_IGNORE) {}
  OptionalStatus(MPI_Status &status) : to(&status) {}
};
#define WRUN_STATUS OptionalStatus status = OptionalStatus()

struct Request : Handle<MPI_Request> {
  Request(MPI_Request request = MPI_REQUEST_NULL) { handle = request; }
  WRUN_THIN void Wait(WRUN_STATUS) { MPI_Wait(&handle, status.to); }
  WRUN_THIN bool Test(WRUN_STATUS) { int done; return MPI_Test(&handle, &done, status.to), done; }
  WRUN_THIN static void Waitall(int count, Request all[], Status statuses[] = 0) { MPI_Waitall(count, reinterpret_cast<MPI_Request *>(all), statuses); }
  WRUN_THIN static int Waitany(int count, Request all[], WRUN_STATUS) {
    int index;
    return MPI_Waitany(count, reinterpret_cast<MPI_Request *>(all), &index, status.to), index;
  }
};

#define WRUN_FROM const void *from, int count, Datatype type
#define WRUN_TO void *to, int room, Datatype toType
#define WRUN_TO_EACH void *to, const int rooms[], const int places[], Datatype toType

struct Comm : Handle<MPI_Comm> {
  Comm(MPI_Comm comm = MPI_COMM_NULL) { handle = comm; }
  WRUN_THIN int Get_rank() const { int rank; return MPI_Comm_rank(handle, &rank), rank; }
  WRUN_THIN int Get_size() const { int size; return MPI_Comm_size(handle, &size), size; }
  WRUN_THIN void Abort(int code) const { MPI_Abort(handle, code); }
  WRUN_THIN Comm Dup() const { MPI_Comm c; return MPI_Comm_dup(handle, &c), c; }
  WRUN_THIN Comm Split(int color, int key) const { MPI_Comm c; return MPI_Comm_split(handle, color, key, &c), c; }
  WRUN_THIN void Free() { MPI_Comm_free(&handle); }

  WRUN_THIN void Send(WRUN_FROM, int dest, int tag) const { MPI_Send(from, count, type, dest, tag, handle); }
  WRUN_THIN void Ssend(WRUN_FROM, int dest, int tag) const { MPI_Ssend(from, count, type, dest, tag, handle); }
  WRUN_THIN void Recv(WRUN_TO, int source, int tag, WRUN_STATUS) const { MPI_Recv(to, room, toType, source, tag, handle, status.to); }
  WRUN_THIN Request Isend(WRUN_FROM, int dest, int tag) const { MPI_Request r; return MPI_Isend(from, count, type, dest, tag, handle, &r), r; }
  WRUN_THIN Request Irecv(WRUN_TO, int source, int tag) const { MPI_Request r; return MPI_Irecv(to, room, toType, source, tag, handle, &r), r; }
  WRUN_THIN void Sendrecv(WRUN_FROM, int dest, int tag, WRUN_TO, int source, int toTag, WRUN_STATUS) const {
    MPI_Sendrecv(from, count, type, dest, tag, to, room, toType, source, toTag, handle, status.to);
  }
  WRUN_THIN void Probe(int source, int tag, WRUN_STATUS) const { MPI_Probe(source, tag, handle, status.to); }
  WRUN_THIN bool Iprobe(int source, int tag, WRUN_STATUS) const { int found; return MPI_Iprobe(source, tag, handle, &found, status.to), found; }

  WRUN_THIN void Barrier() const { MPI_Barrier(handle); }
  WRUN_THIN void Bcast(WRUN_TO, int root) const { MPI_Bcast(to, room, toType, root, handle); }
  WRUN_THIN void Gather(WRUN_FROM, WRUN_TO, int root) const { MPI_Gather(from, count, type, to, room, toType, root, handle); }
  WRUN_THIN void Scatter(WRUN_FROM, WRUN_TO, int root) const { MPI_Scatter(from, count, type, to, room, toType, root, handle); }
  WRUN_THIN void Allgather(WRUN_FROM, WRUN_TO) const { MPI_Allgather(from, count, type, to, room, toType, handle); }
  WRUN_THIN void Alltoall(WRUN_FROM, WRUN_TO) const { MPI_Alltoall(from, count, type, to, room, toType, handle); }
  WRUN_THIN void Gatherv(WRUN_FROM, WRUN_TO_EACH, int root) const { MPI_Gatherv(from, count, type, to, rooms, places, toType, root, handle); }
  WRUN_THIN void Allgatherv(WRUN_FROM, WRUN_TO_EACH) const { MPI_Allgatherv(from, count, type, to, rooms, places, toType, handle); }
  WRUN_THIN void Scatterv(const void *from, const int counts[], const int places[], Datatype type, WRUN_TO, int root) const {
    MPI_Scatterv(from, counts, places, type, to, room, toType, root, handle);
  }
  WRUN_THIN void Reduce(const void *from, WRUN_TO, Op op, int root) const { MPI_Reduce(from, to, room, toType, op, root, handle); }
  WRUN_THIN void Allreduce(const void *from, WRUN_TO, Op op) const { MPI_Allreduce(from, to, room, toType, op, handle); }
  WRUN_THIN void Scan(const void *from, WRUN_TO, Op op) const { MPI_Scan(from, to, room, toType, op, handle); }
};
typedef Comm Intracomm;

WRUN_THIN void Init() { MPI_Init(0, 0); }
WRUN_THIN void Init(int &argc, char **&argv) { MPI_Init(&argc, &argv); }
WRUN_THIN void Finalize() { MPI_Finalize(); }
WRUN_THIN bool Is_initialized() { int is; return MPI_Initialized(&is), is; }
WRUN_THIN double Wtime() { return MPI_Wtime(); }
WRUN_THIN double Wtick() { return MPI_Wtick(); }
WRUN_THIN void Get_processor_name(char *name, int &length) { MPI_Get_processor_name(name, &length); }
WRUN_THIN Aint Get_address(const void *place) { Aint at; return MPI_Get_address(place, &at), at; }

#define WRUN_SAME(name) name = MPI_##name
static Intracomm WRUN_SAME(COMM_WORLD), WRUN_SAME(COMM_SELF), WRUN_SAME(COMM_NULL);
static void *const WRUN_SAME(IN_PLACE);
static const int WRUN_SAME(SUCCESS), WRUN_SAME(ANY_SOURCE), WRUN_SAME(ANY_TAG), WRUN_SAME(PROC_NULL), WRUN_SAME(UNDEFINED), WRUN_SAME(MAX_PROCESSOR_NAME);
static const Op WRUN_SAME(SUM), WRUN_SAME(PROD), WRUN_SAME(MIN), WRUN_SAME(MAX), WRUN_SAME(MINLOC), WRUN_SAME(MAXLOC), WRUN_SAME(LAND),
    WRUN_SAME(LOR), WRUN_SAME(LXOR), WRUN_SAME(BAND), WRUN_SAME(BOR), WRUN_SAME(BXOR);
static const Datatype WRUN_SAME(CHAR), WRUN_SAME(UNSIGNED_CHAR), WRUN_SAME(BYTE), WRUN_SAME(SHORT), WRUN_SAME(UNSIGNED_SHORT), WRUN_SAME(INT),
    WRUN_SAME(INTEGER), WRUN_SAME(UNSIGNED), WRUN_SAME(LONG), WRUN_SAME(UNSIGNED_LONG), WRUN_SAME(LONG_LONG), WRUN_SAME(UNSIGNED_LONG_LONG),
    WRUN_SAME(FLOAT), WRUN_SAME(DOUBLE), WRUN_SAME(LONG_DOUBLE), WRUN_SAME(DOUBLE_INT), BOOL = MPI_CXX_BOOL, DOUBLE_COMPLEX = MPI_CXX_DOUBLE_COMPLEX;
} // namespace MPI
