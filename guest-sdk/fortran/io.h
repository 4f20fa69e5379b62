/* Fortran's input and output. LFortran's own prints wrong digits and drops items, so
 * wrun fc turns each statement into calls of the wrun_io module, which end here.
 * Where the standard leaves a choice, it is made as gfortran makes it. */
#pragma once
#include <stdio.h>
#include <string.h>

#include "fortran.h"

enum type { INTEGER, REAL, COMPLEX, LOGICAL, CHARACTER };

/* One scalar of a list. */
struct item {
  enum type type;
  int size; /* in bytes */
  void *data;
};

/* The values of iostat. */
enum {
  END_OF_RECORD = -2,
  END_OF_FILE = -1,
  NO_SUCH_FILE = 2,
  SYSTEM_ERROR = 5000,
  CONFLICT = 5001,
  BAD_OPTION = 5002,
  BAD_UNIT = 5005,
  BAD_FORMAT = 5006,
  BAD_VALUE = 5010,
  SHORT_RECORD = 5016,
};

/* A growing string, with a NUL after it once it has any room. */
struct text {
  char *data;
  int length, room;
};

/* Each mode but the scale is the first letter that tells its values apart. */
struct modes {
  char blank, decimal, delim, pad, round, sign;
  int scale;
};

enum access { SEQUENTIAL, DIRECT, STREAM };

struct unit {
  struct unit *next;
  int number;
  FILE *file;           /* null for an internal file */
  struct text *scratch; /* the contents of a scratch file */
  char *name;
  enum access access;
  bool formatted, readable, writable, standard;
  bool writing;   /* the last operation wrote */
  bool in_record; /* a record is begun and not finished */
  bool past_end;
  int record_length;
  struct modes modes;
  struct text record;
  int position; /* in the record */
};

/* A data edit descriptor. A number that is absent is -1. */
struct edit {
  char letter, variant; /* ES is E and S */
  int width, digits, exponent;
};

enum { MAX_GROUPS = 32, MAX_SPECIFIERS = 40 };

struct format {
  const char *text, *at, *reversion;
  struct {
    const char *start;
    int repeats;
  } groups[MAX_GROUPS];
  int depth, repeats;
  struct edit edit;
  bool took_item; /* since the last reversion */
};

/* Where list-directed input or output stands. */
struct list {
  struct text value;
  int repeats;
  bool null, quoted, after_value, after_string, stopped, in_namelist;
};

struct specifier {
  char name[16];
  struct text text;
  int64_t number;
};

enum action { READ, WRITE, OPEN, CLOSE, INQUIRE, REWIND, BACKSPACE, ENDFILE, FLUSH, DATA };
enum style { UNFORMATTED, EDITED, LIST_DIRECTED, NAMELIST };
enum stage { SPECIFYING, TRANSFERRING, ANSWERING };

struct statement {
  struct statement *outer; /* a function in a list may itself write */
  enum action action;
  enum style style;
  enum stage stage;
  struct specifier specifiers[MAX_SPECIFIERS];
  int specifier_count;
  char question[16]; /* the specifier whose variable comes next */
  struct unit *unit, internal;
  struct text lines; /* the internal file's, as an array of struct string */
  int next_line;
  bool advancing;
  int transferred, left_limit;
  struct modes modes;
  struct format format;
  struct list list;
  int status;
  char message[256];
};

#define DEFAULT_MODES ((struct modes){.blank = 'n', .decimal = 'p', .delim = 'n', .pad = 'y', .round = 'n', .sign = 's'})

/* io_statement.c */
extern struct statement *wrun_f_statement;
__attribute__((format(printf, 3, 4))) bool wrun_f_fail(struct statement *s, int status, const char *format, ...);
struct specifier *wrun_f_specifier(struct statement *s, const char *name);
int wrun_f_choice(struct statement *s, const char *name, const char *choices, int otherwise);
void wrun_f_take_modes(struct statement *s, struct modes *modes);
void wrun_f_transfer(struct item item);

/* io_items.c */
int64_t wrun_f_integer(struct item item);
double wrun_f_real(struct item item);
void wrun_f_set_integer(struct item item, int64_t value);
void wrun_f_set_string(struct item item, const char *text, int length);

/* io_unit.c */
struct unit *wrun_f_find_unit(struct statement *s);
struct unit *wrun_f_connect(struct statement *s, int number);
void wrun_f_close(struct statement *s);
void wrun_f_move(struct statement *s);
void wrun_f_turn(struct unit *u, bool writing);

/* io_data.c */
void wrun_f_add_constant(struct statement *s, struct item item);
void wrun_f_take_constant(struct statement *s, struct item item);

/* io_inquire.c */
void wrun_f_answer(struct statement *s, struct item item);

/* io_record.c */
char *wrun_f_extend(struct text *t, int count);
void wrun_f_append(struct text *t, const void *data, int count);
void wrun_f_begin_transfer(struct statement *s);
void wrun_f_end_transfer(struct statement *s);
bool wrun_f_next_record(struct statement *s);
char *wrun_f_field(struct statement *s, int width);
void wrun_f_put(struct statement *s, const char *text, int length);
void wrun_f_unformatted(struct statement *s, struct item item);

/* io_format.c */
void wrun_f_begin_format(struct statement *s, const char *text);
const struct edit *wrun_f_next_edit(struct statement *s, bool have_item);

/* io_output.c and io_real.c */
void wrun_f_write_edited(struct statement *s, struct edit e, struct item item);
void wrun_f_write_listed(struct statement *s, struct item item);
void wrun_f_list_value(struct text *out, struct modes modes, struct item item);
void wrun_f_justify(struct text *out, int start, int width);
void wrun_f_edit_real(struct text *out, struct modes modes, struct edit e, struct item item);
void wrun_f_list_real(struct text *out, struct modes modes, struct item item, bool padded);

/* io_input.c and io_list.c */
void wrun_f_read_edited(struct statement *s, struct edit e, struct item item);
void wrun_f_convert(struct statement *s, struct edit e, struct item item, const char *text, int length);
bool wrun_f_read_listed(struct statement *s, struct item item);
int wrun_f_skip_blanks(struct statement *s);
