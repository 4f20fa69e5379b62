/* The conversions that bindings_gen.c is written in. */
#pragma once
#include "copies.h"
#include "holds.h"
#include "support.h"

/* The common block that holds MPI_IN_PLACE and its kin, as mpif.h lays it out. */
struct special_addresses {
  MPI_Status status_ignore, statuses_ignore;
  MPI_Fint bottom, in_place, buffer_automatic, unweighted, weights_empty, errcodes_ignore;
};

#define SPECIAL ((struct special_addresses *)wrun_mpi_special_)

void *wrun_f_special_address(const void *argument);

/* Returns the address that C would pass for an argument. */
static inline void *c_address(void *argument) {
  if ((uintptr_t)argument - (uintptr_t)SPECIAL < sizeof *SPECIAL)
    return wrun_f_special_address(argument);
  return argument;
}

/* The other way, for a buffer that MPI hands back. */
void *wrun_f_detached_address(void *buffer);

/* A choice buffer of mpi_f08, for the length of a call. */
void *wrun_f_open_buffer(const struct descriptor *buffer, bool written);

static inline void close_buffer(const struct descriptor *buffer, void *opened) {
  /* No special address is a copy. */
  if (opened != buffer->base && wrun_f_find_copy(opened))
    wrun_f_close_section(opened);
}

/* Strings that MPI returns go to a buffer of this size first. None starts with UNWRITTEN, which UTF-8 never uses. */
enum { STRING_ROOM = MPI_MAX_LIBRARY_VERSION_STRING, UNWRITTEN = (char)0xff };

/* Returns a string without its trailing blanks, for the caller to free. */
char *wrun_f_c_string(const char *string, size_t length, bool trim_start);
void wrun_f_return_string(char *string, size_t length, const char *room);

/* C counts the NUL in the length of a string's buffer. A length of 0 asks only how long the string is. */
static inline int length_with_nul(int length) {
  if (length <= 0)
    return length;
  return length < STRING_ROOM ? length + 1 : STRING_ROOM;
}

/* An array of handles or addresses, in C's 8 bytes each. */
struct wide_array {
  intptr_t *elements;
  int64_t count;
  intptr_t few[32];
};

void wrun_f_widen(struct wide_array *wide, const MPI_Fint *narrow, int64_t count);
void wrun_f_narrow(MPI_Fint *narrow, const struct wide_array *wide);
void wrun_f_free_wide(struct wide_array *wide);

/* Stores an address in a default integer, or raises an error if it does not fit. */
int wrun_f_narrow_address(MPI_Fint *narrow, MPI_Aint address);

/* Renumbers indices from 1, but for MPI_UNDEFINED. */
void wrun_f_count_from_one(MPI_Fint *indices, int count);

/* The lengths of the arrays of an all-to-all call, and of one among neighbours. */
struct degree {
  int in, out;
};

int wrun_f_peer_count(MPI_Fint comm);
struct degree wrun_f_degree(MPI_Fint comm);

/* attributes.c */
void *wrun_f_new_attribute(MPI_Aint value);
void wrun_f_free_attribute(void *attribute);
MPI_Aint wrun_f_attribute_value(int keyval, void *attribute);
void *wrun_f_keyval_state(void *copy_fn, void *delete_fn, MPI_Aint extra_state, bool narrow);
MPI_Comm_copy_attr_function wrun_f_copy_attribute;
MPI_Comm_delete_attr_function wrun_f_delete_attribute;

/* grequests.c */
void *wrun_f_grequest_state(void *query_fn, void *free_fn, void *cancel_fn, MPI_Aint *extra_state);
MPI_Grequest_query_function wrun_f_grequest_query;
MPI_Grequest_free_function wrun_f_grequest_free;
MPI_Grequest_cancel_function wrun_f_grequest_cancel;
