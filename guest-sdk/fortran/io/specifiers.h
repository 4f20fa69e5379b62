/* The specifiers whose value is one of a few words. Each word has a number, from 1. */
#pragma once
#include <stdint.h>

enum keyword {
  ACCESS,
  ACTION,
  ADVANCE,
  ASYNCHRONOUS,
  BLANK,
  CARRIAGECONTROL,
  CONVERT,
  DECIMAL,
  DELIM,
  ENCODING,
  FORM,
  PAD,
  POSITION,
  ROUND,
  SIGN,
  OPEN_STATUS,
  CLOSE_STATUS,
  KEYWORD_COUNT,
};

enum { YES = 1, NO };
enum access { SEQUENTIAL = 1, DIRECT, STREAM, ACCESS_APPEND };
enum action { ACTION_READ = 1, ACTION_WRITE, ACTION_READWRITE };
enum { BLANK_NULL = 1, BLANK_ZERO };
enum { CONVERT_LITTLE_ENDIAN = 1, CONVERT_BIG_ENDIAN, CONVERT_NATIVE, CONVERT_SWAP };
enum { DECIMAL_POINT = 1, DECIMAL_COMMA };
enum { DELIM_NONE = 1, DELIM_APOSTROPHE, DELIM_QUOTE };
enum { ENCODING_DEFAULT = 1, ENCODING_UTF8 };
enum { FORM_FORMATTED = 1, FORM_UNFORMATTED };
enum { POSITION_ASIS = 1, POSITION_REWIND, POSITION_APPEND };
enum { ROUND_PROCESSOR = 1, ROUND_NEAREST, ROUND_COMPATIBLE, ROUND_UP, ROUND_DOWN, ROUND_ZERO };
enum { SIGN_PROCESSOR = 1, SIGN_SUPPRESS, SIGN_PLUS };
enum { STATUS_UNKNOWN = 1, STATUS_OLD, STATUS_NEW, STATUS_REPLACE, STATUS_SCRATCH };
enum { STATUS_KEEP = 1, STATUS_DELETE };

/* The changeable modes. One that was never given is 0, and acts as its keyword's first word. */
struct modes {
  uint8_t blank, decimal, delim, pad, round, sign;
  int scale;
};

static inline char decimal_symbol(const struct modes *modes) { return modes->decimal == DECIMAL_COMMA ? ',' : '.'; }

static inline char value_separator(const struct modes *modes) { return modes->decimal == DECIMAL_COMMA ? ';' : ','; }

/* Sets one mode. Keywords that name no mode change nothing. */
void wrun_io_set_mode(struct modes *modes, enum keyword keyword, int choice);

/* Sets the modes for which a statement has specifiers. */
void wrun_io_take_modes(struct modes *modes, const uint8_t choices[KEYWORD_COUNT]);

const char *wrun_io_keyword_name(enum keyword keyword);

/* Spells a choice in upper case. */
const char *wrun_io_word(enum keyword keyword, int choice);

/* Returns the number of a word, or 0 if the keyword does not take it. */
int wrun_io_choice(enum keyword keyword, const char *word, size_t length);

/* Returns a C string without the trailing blanks, which the caller frees. */
char *wrun_io_trimmed_copy(const char *text, size_t length);
