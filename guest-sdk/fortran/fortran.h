/* What the Fortran bindings share. The layouts are LFortran's. */
#pragma once
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

/* Defines pmpi_name_, and mpi_name_ for a profiling layer to replace. */
#define SUBROUTINE(name, ...)                                                          \
  void mpi_##name##_(__VA_ARGS__) __attribute__((weak, alias("pmpi_" #name "_"))); \
  void pmpi_##name##_(__VA_ARGS__)

struct __attribute__((packed)) string {
  char *data;
  int64_t length;
};

struct dimension {
  int stride, lower, extent;
};

struct array {
  char *data;
  int offset; /* in elements, as are strides */
  struct dimension *dims;
  bool allocated;
  int rank;
};

typedef void wrun_f_handler(int *handle, int *code);

void *wrun_f_allocate(size_t size);
void *wrun_f_address(void *argument);
char *wrun_f_text(const struct string *s, bool trim_start);
char *wrun_f_room(void);
void wrun_f_fill(struct string *s, char *room);
int *wrun_f_flags(const bool *logicals, int count);
int wrun_f_dimensions(MPI_Comm comm);
void *wrun_f_box(int value);
void wrun_f_free_box(void *attribute);
int wrun_f_attribute(int keyval, void *attribute);
void wrun_f_resize(void *to, int to_size, const void *from, int from_size);
MPI_Comm_errhandler_function *wrun_f_errhandler(wrun_f_handler *handler);
_Noreturn void wrun_f_stop(const char *why);
