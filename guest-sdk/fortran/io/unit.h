/* Units. An external one is a C stream, so its output keeps its order with C's, and is flushed with it. */
#pragma once
#include <stdio.h>

#include "../runtime/descriptor.h"
#include "buffer.h"
#include "specifiers.h"

/* What gfortran reports: the largest integer of kind 4 when it is cut to that kind. */
#define DEFAULT_RECORD_LENGTH INT64_C(0x7fffffff7fffffff)

/* The number under which a procedure for defined input or output sees an internal file. */
enum { INTERNAL_UNIT = -1 };

struct unit {
  /* The connection. */
  struct unit *next;
  int number;
  FILE *file;              /* null for an internal file */
  struct scratch *scratch; /* the contents of a scratch file */
  char *name;
  enum access access;
  enum action action;
  bool formatted;
  bool standard; /* stdin, stdout or stderr */
  bool utf8;
  bool asynchronous;
  bool swapped; /* unformatted data is big-endian */
  int64_t record_length;
  struct modes modes;

  /* The place in the file. */
  bool writing;        /* the last operation wrote */
  bool ends_here;      /* the file is known to have nothing further on */
  bool past_end;       /* after the endfile record */
  int position_word;   /* what open gave as position=, or 0 once the file has moved */
  int64_t next_record; /* with direct access */
  bool at_next_record; /* the C stream stands there, and needs no seek */

  /* The current formatted record. That of an internal file of default kind is the variable itself. */
  bool in_record;
  struct buffer record;
  size_t position;
  size_t emitted;    /* output: characters that earlier statements have taken out of `record` */
  size_t terminator; /* input: bytes that ended the line */
  char *wide_line;   /* the current record of an internal file of kind 2 or 4 */
  int wide_kind;

  /* The current unformatted record. A short one is put together in `record`. */
  int64_t record_left;    /* bytes, before it reaches record_length */
  int64_t subrecord_size; /* output: so far */
  int64_t subrecord_left; /* input */
  bool spilled;           /* output: it was too long for `record` */
  bool continued;         /* input: a subrecord follows; output: one came before */
};

/* A string or an array of strings, each element of which is a record. */
struct internal_file {
  struct unit unit;
  struct cursor next_line;
  int64_t lines_left;
  union descriptor_storage lines;
};

/* In the record of a wide internal file, this byte says that the character is in wide_line. */
#define WIDE_MARK '\xff'

/* These return null if there is no such unit. */
struct unit *wrun_io_find_unit(int number);
struct unit *wrun_io_find_file(const char *path);

struct unit *wrun_io_add_unit(int number, FILE *file, const char *name);
void wrun_io_remove_unit(struct unit *u);
void wrun_io_end_line(struct unit *u);

/* position.c. Those that return a bool set errno when they fail. */
bool wrun_io_turn(struct unit *u, bool writing);
bool wrun_io_seek(struct unit *u, int64_t offset, int whence);
bool wrun_io_truncate(struct unit *u);
int64_t wrun_io_offset(struct unit *u);
int64_t wrun_io_file_size(struct unit *u);

/* scratch.c */
struct scratch {
  struct buffer contents;
  size_t position;
};

FILE *wrun_io_open_scratch(struct scratch **scratch);
