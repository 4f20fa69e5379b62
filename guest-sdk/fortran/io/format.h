/* Formats. Each is parsed once into a list of edit descriptors, which statements then walk. */
#pragma once
#include <stdbool.h>

#include "buffer.h"

enum { ABSENT = -1, UNLIMITED = -2, MAX_GROUP_DEPTH = 64 };

enum edit_code {
  /* Data edit descriptors. */
  EDIT_I,
  EDIT_B,
  EDIT_O,
  EDIT_Z,
  EDIT_F,
  EDIT_E,
  EDIT_EN,
  EDIT_ES,
  EDIT_D,
  EDIT_G,
  EDIT_L,
  EDIT_A,
  EDIT_DT,
  /* The rest. */
  EDIT_OPEN_GROUP,
  EDIT_CLOSE_GROUP,
  EDIT_END, /* the last parenthesis */
  EDIT_STRING,
  EDIT_SLASH,
  EDIT_COLON,
  EDIT_DOLLAR,
  EDIT_T,
  EDIT_TL,
  EDIT_TR, /* or X */
  EDIT_P,
  EDIT_MODE,
};

struct edit {
  enum edit_code code;
  int count; /* the repeat count, or the number that T, X and P have */
  int width, digits, exponent;
  int keyword, choice;     /* of EDIT_MODE */
  int group;               /* of EDIT_CLOSE_GROUP: the index of its EDIT_OPEN_GROUP */
  size_t text, length;     /* of a string and DT's iotype, in `constants` */
  size_t values, value_count; /* DT's v_list, as ints in `constants` */
  size_t column;           /* for messages */
};

struct format {
  int users; /* the cache, and statements */
  struct buffer text;
  struct buffer edits;
  struct buffer constants;
  int reversion;  /* the index at which a new record resumes */
  char error[80]; /* empty if the format is good */
  size_t error_column;
};

struct format_walk {
  struct format *format;
  int next;       /* the index of a descriptor */
  int used;       /* how many of its repeats items have taken */
  int depth;      /* of groups */
  bool took_item; /* since the last reversion */
};

struct statement;

struct format *wrun_io_acquire_format(const char *text, size_t length);
void wrun_io_release_format(struct format *f);

bool wrun_io_check_format(struct statement *s);
const struct edit *wrun_io_peek_edit(struct statement *s);
const struct edit *wrun_io_next_edit(struct statement *s);
void wrun_io_end_format(struct statement *s);
bool wrun_io_fail_in_format(struct statement *s, size_t column, const char *message) __attribute__((cold));
