/* What every file of the Fortran bindings uses. */
#pragma once
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

/* The procedure is pmpi_name_. mpi_name_ is weak, so that a profiling layer can define it. */
#define PROFILED(name) __typeof__(pmpi_##name##_) mpi_##name##_ __attribute__((weak, alias("pmpi_" #name "_")))

/* Gives a procedure a second pair of names. */
#define SYNONYM(name, original)                                                               \
  __typeof__(pmpi_##original##_) pmpi_##name##_ __attribute__((alias("pmpi_" #original "_"))); \
  __typeof__(pmpi_##original##_) mpi_##name##_ __attribute__((weak, alias("pmpi_" #original "_")))

/* A handle is the same number in both languages. */
#define C_HANDLE(type, handle) ((MPI_##type)(intptr_t)(handle))
#define FORTRAN_HANDLE(handle) ((MPI_Fint)(intptr_t)(handle))

/* mpi_f08 may leave ierror out. */
static inline void set_ierror(MPI_Fint *ierror, int code) {
  if (ierror)
    *ierror = code;
}

/* Prints the reason and aborts the job, whose report gives the line of the statement. */
_Noreturn void wrun_f_mpi_refuse(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* As malloc, but never returns null. */
void *wrun_f_mpi_allocate(size_t size);
