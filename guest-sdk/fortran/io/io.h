/* Fortran's input and output, behind the entry points of flang's io-api.h.
 *
 * Compiled code runs a statement as a series of calls: a Begin, which returns the statement;
 * EnableHandlers, if it has iostat, err, end or eor; a Set for each specifier; a call for each item;
 * a Get or Inquire for each variable to be defined; and EndIoStatement.
 *
 * Where the standard leaves a choice, it is made as gfortran makes it. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../runtime/descriptor.h"
#include "../runtime/error.h"
#include "../runtime/type_info.h"
#include "buffer.h"
#include "format.h"
#include "specifiers.h"
#include "unit.h"

#define IO(name) _FortranAio##name

/* The values of iostat. A failed system call gives its errno. The first three are named in flang's
 * iso_fortran_env, and the rest are gfortran's. */
enum {
  END_OF_RECORD = -2,
  END_OF_FILE = -1,
  INQUIRE_INTERNAL_UNIT = 256,
  OPTION_CONFLICT = 5001,
  BAD_OPTION = 5002,
  MISSING_OPTION = 5003,
  BAD_UNIT = 5005,
  BAD_FORMAT = 5006,
  BAD_ACTION = 5007,
  BAD_MARKER = 5009,
  BAD_VALUE = 5010,
  VALUE_OVERFLOW = 5011,
  LONG_DIRECT_RECORD = 5015,
  SHORT_RECORD = 5016,
  CORRUPT_FILE = 5017,
};

/* One scalar of an intrinsic type. */
struct item {
  enum category category;
  int kind;
  size_t size; /* in bytes */
  char *data;
};

/* Where list-directed input or output stands. */
struct list {
  int64_t repeats;   /* how many more items take the value that was read last */
  bool null;         /* that value is a null one */
  char opening;      /* the quote or parenthesis that began it, or 0 */
  bool after_value;  /* the separator that ends it has not been passed yet */
  bool stopped;      /* input has no more values */
  bool after_string; /* the last value was a string without quotes */
  const struct namelist_group *group;
  const char *object_name; /* of the namelist object that is being read */
};

enum verb { READ, WRITE, OPEN, CLOSE, INQUIRE, INQUIRE_LENGTH, REWIND, BACKSPACE, ENDFILE, FLUSH, WAIT };
enum style { UNFORMATTED, EDITED, LIST_DIRECTED, NAMELIST };
enum stage { SPECIFYING, TRANSFERRING, FINISHED };

/* The conditions that a statement deals with itself. */
enum { HANDLES_ERROR = 1, HANDLES_END_OF_FILE = 2, HANDLES_END_OF_RECORD = 4 };

struct statement {
  struct statement *outer;  /* the statement during which this one began */
  struct statement *parent; /* the outer statement whose transfer this child continues */
  struct wrun_guard *held;
  const char *file;
  int line;
  enum verb verb;
  enum style style;
  enum stage stage;
  int handles;
  int status;
  bool has_number;
  int number;
  struct unit *unit;

  uint8_t choices[KEYWORD_COUNT]; /* 0 for a specifier that is absent */
  bool has_rec, has_pos, has_recl;
  int64_t rec, pos, recl;
  char *path; /* from file= */

  bool advancing;
  bool in_defined_io;  /* a procedure of the program is transferring an item */
  int item_count;      /* for messages */
  size_t left_limit;   /* the leftmost position that a tab can reach */
  int64_t transferred; /* for size= and iolength= */
  struct modes modes;
  struct list list;
  const struct defined_io_table *defined_io;
  struct format_walk walk;

  /* What follows is not cleared when a statement begins. */
  int groups[MAX_GROUP_DEPTH]; /* the passes left in each open group of the format */
  struct buffer value;         /* the text of list-directed input's last value */
  char message[320];
  struct internal_file internal;
};

/* statement.c */
struct statement *wrun_io_begin(enum verb verb, SOURCE);
struct statement *wrun_io_begin_on_unit(enum verb verb, int number, SOURCE);
struct statement *wrun_io_find_parent(const struct statement *s);
void wrun_io_finish(struct statement *s);
bool wrun_io_fail(struct statement *s, int status, const char *format, ...) __attribute__((format(printf, 3, 4), cold));
bool wrun_io_fail_with_errno(struct statement *s) __attribute__((cold));
int IO(EndIoStatement)(struct statement *s);

/* inquire.c, open.c, position.c and transfer.c carry statements out. */
void wrun_io_start_inquiry(struct statement *s);
void wrun_io_open(struct statement *s);
void wrun_io_close(struct statement *s);
void wrun_io_reposition(struct statement *s);
void wrun_io_start_transfer(struct statement *s);
void wrun_io_end_transfer(struct statement *s);

/* Starts a transfer at its first item, when all specifiers are known. Returns false after an error. */
static inline bool ready_for_item(struct statement *s) {
  if (s->stage == SPECIFYING)
    wrun_io_start_transfer(s);
  return s->status == 0;
}

/* record.c */
bool wrun_io_next_line(struct statement *s);
bool wrun_io_read_record(struct statement *s);
bool wrun_io_write_record(struct statement *s);
void wrun_io_write_partial_record(struct statement *s);
bool wrun_io_next_record(struct statement *s);
bool wrun_io_end_of_file(struct statement *s);
bool wrun_io_end_of_record(struct statement *s);
bool wrun_io_emit(struct statement *s, const void *data, size_t size);
char *wrun_io_field(struct statement *s, size_t width);
void wrun_io_put(struct statement *s, const char *text, size_t length);
void wrun_io_fill(struct statement *s, char c, size_t count);

/* unformatted.c */
void wrun_io_begin_unformatted(struct statement *s);
void wrun_io_unformatted(struct statement *s, const struct item *first, int64_t count);
void wrun_io_end_unformatted(struct statement *s);
void wrun_io_backspace_unformatted(struct statement *s);

/* characters.c */
void wrun_io_assign(char *variable, size_t size, const char *text, size_t length);
void wrun_io_put_characters(struct statement *s, const char *data, int kind, size_t count);
void wrun_io_take_characters(struct statement *s, struct buffer *to, size_t count);
void wrun_io_store_characters(struct statement *s, const struct item *item, const char *text, size_t length);
size_t wrun_io_measure_utf8(const char *text, size_t length, size_t *characters);

/* items.c and derived.c */
bool wrun_io_transfer(struct statement *s, const struct descriptor *object);
struct item wrun_io_first_item(struct statement *s, const struct descriptor *object);
bool wrun_io_has_defined_io(const struct statement *s, const struct derived_type *type);
void wrun_io_call_defined_io(struct statement *s, const struct derived_type *type, char *object, const struct edit *e);
void wrun_io_transfer_derived(struct statement *s, const struct derived_type *type, char *object);
const struct descriptor *wrun_io_component(struct statement *s, union descriptor_storage *storage,
                                           const struct component *component, char *object);

/* output.c and real_output.c. The functions that take a buffer append to it. */
void wrun_io_write_edited(struct statement *s, const struct edit *e, const struct item *item);
void wrun_io_write_listed(struct statement *s, const struct item *item);
void wrun_io_write_delimited(struct statement *s, const struct item *item, int delim);
void wrun_io_list_value(struct buffer *out, const struct modes *modes, const struct item *item);
char *wrun_io_justify(struct buffer *out, size_t length, int width);
bool wrun_io_edit_real(struct buffer *out, const struct modes *modes, const struct edit *e, const struct item *item);
void wrun_io_list_real(struct buffer *out, const struct modes *modes, const struct item *item, bool padded);
int wrun_io_list_real_width(int kind);

/* input.c, real_input.c and list_input.c */
enum conversion { CONVERTED, MALFORMED, OVERFLOWED };
void wrun_io_read_edited(struct statement *s, const struct edit *e, const struct item *item);
enum conversion wrun_io_to_integer(const struct item *item, const char *text, size_t length, int base, bool zero_blanks);
enum conversion wrun_io_to_logical(const struct item *item, const char *text, size_t length);
enum conversion wrun_io_to_real(const struct item *item, const char *text, size_t length, const struct modes *modes,
                                int implied_digits);
int wrun_io_skip_blanks(struct statement *s);
bool wrun_io_find_value(struct statement *s, enum category category);
void wrun_io_read_listed(struct statement *s, const struct item *item);
void wrun_io_end_child_list(struct statement *s);

/* namelist_input.c */
bool wrun_io_at_namelist_name(const struct statement *s, enum category category);

/* The real part of a complex item is 0, and the imaginary part 1. */
static inline struct item complex_part(const struct item *item, int part) {
  size_t half = item->size / 2;
  return (struct item){CATEGORY_REAL, item->kind, half, item->data + part * half};
}

/* Tests of ASCII characters, which unlike those of ctype.h need no call. */
static inline bool is_blank(int c) { return c == ' ' || c == '\t' || c == '\r'; }
static inline int upper_case(int c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; }
static inline bool is_letter(int c) { return upper_case(c) >= 'A' && upper_case(c) <= 'Z'; }

/* The character of the current record at `offset` from the position, or EOF past the record's end. */
static inline int peek_at(const struct unit *u, size_t offset) {
  size_t index = u->position + offset;
  return index < u->record.length ? (unsigned char)u->record.data[index] : EOF;
}

/* G editing stands for I, L or A editing if the item is not a real. */
static inline enum edit_code effective_code(const struct edit *e, const struct item *item) {
  if (e->code != EDIT_G || item->category == CATEGORY_REAL)
    return e->code;
  if (item->category == CATEGORY_INTEGER)
    return EDIT_I;
  return item->category == CATEGORY_LOGICAL ? EDIT_L : EDIT_A;
}

/* The bits in a digit of B, O or Z editing. */
static inline int digit_bits(const struct edit *e) { return e->code == EDIT_B ? 1 : e->code == EDIT_O ? 3 : 4; }
