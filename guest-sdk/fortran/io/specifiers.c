/* Takes a statement's specifiers. They come in any order, so they are only noted here. */
#include <strings.h>

#include "io.h"

enum { MAX_WORDS = 6 };

/* The words are in the order of their enumerations. */
static const struct {
  const char *name;
  const char *words[MAX_WORDS];
} keywords[KEYWORD_COUNT] = {
    [ACCESS] = {"ACCESS", {"SEQUENTIAL", "DIRECT", "STREAM", "APPEND"}},
    [ACTION] = {"ACTION", {"READ", "WRITE", "READWRITE"}},
    [ADVANCE] = {"ADVANCE", {"YES", "NO"}},
    [ASYNCHRONOUS] = {"ASYNCHRONOUS", {"YES", "NO"}},
    [BLANK] = {"BLANK", {"NULL", "ZERO"}},
    [CARRIAGECONTROL] = {"CARRIAGECONTROL", {"LIST"}},
    [CONVERT] = {"CONVERT", {"LITTLE_ENDIAN", "BIG_ENDIAN", "NATIVE", "SWAP"}},
    [DECIMAL] = {"DECIMAL", {"POINT", "COMMA"}},
    [DELIM] = {"DELIM", {"NONE", "APOSTROPHE", "QUOTE"}},
    [ENCODING] = {"ENCODING", {"DEFAULT", "UTF-8"}},
    [FORM] = {"FORM", {"FORMATTED", "UNFORMATTED"}},
    [PAD] = {"PAD", {"YES", "NO"}},
    [POSITION] = {"POSITION", {"ASIS", "REWIND", "APPEND"}},
    [ROUND] = {"ROUND", {"PROCESSOR_DEFINED", "NEAREST", "COMPATIBLE", "UP", "DOWN", "ZERO"}},
    [SIGN] = {"SIGN", {"PROCESSOR_DEFINED", "SUPPRESS", "PLUS"}},
    [OPEN_STATUS] = {"STATUS", {"UNKNOWN", "OLD", "NEW", "REPLACE", "SCRATCH"}},
    [CLOSE_STATUS] = {"STATUS", {"KEEP", "DELETE"}},
};

const char *wrun_io_keyword_name(enum keyword keyword) { return keywords[keyword].name; }

const char *wrun_io_word(enum keyword keyword, int choice) { return keywords[keyword].words[choice ? choice - 1 : 0]; }

static size_t trimmed_length(const char *text, size_t length) {
  while (length > 0 && text[length - 1] == ' ')
    length--;
  return length;
}

char *wrun_io_trimmed_copy(const char *text, size_t length) {
  length = trimmed_length(text, length);
  return memcpy(wrun_io_allocate(length + 1), text, length);
}

int wrun_io_choice(enum keyword keyword, const char *word, size_t length) {
  const char *const *words = keywords[keyword].words;
  length = trimmed_length(word, length);
  for (int i = 0; i < MAX_WORDS && words[i]; i++) {
    if (strlen(words[i]) == length && strncasecmp(words[i], word, length) == 0)
      return i + 1;
  }
  return 0;
}

void wrun_io_set_mode(struct modes *modes, enum keyword keyword, int choice) {
  switch (keyword) {
  case BLANK:
    modes->blank = choice;
    break;
  case DECIMAL:
    modes->decimal = choice;
    break;
  case DELIM:
    modes->delim = choice;
    break;
  case PAD:
    modes->pad = choice;
    break;
  case ROUND:
    modes->round = choice;
    break;
  case SIGN:
    modes->sign = choice;
    break;
  default:
    break;
  }
}

void wrun_io_take_modes(struct modes *modes, const uint8_t choices[KEYWORD_COUNT]) {
  for (int keyword = BLANK; keyword <= SIGN; keyword++) {
    if (choices[keyword])
      wrun_io_set_mode(modes, keyword, choices[keyword]);
  }
}

static bool choose(struct statement *s, enum keyword keyword, const char *word, size_t length) {
  s->choices[keyword] = wrun_io_choice(keyword, word, length);
  if (s->choices[keyword])
    return true;
  if (keyword == CARRIAGECONTROL)
    return wrun_io_fail(s, BAD_OPTION, "CARRIAGECONTROL='%.*s' is not supported: only 'LIST' is", (int)length, word);
  const char *statement = "data transfer";
  if (s->verb == OPEN || s->verb == CLOSE)
    statement = s->verb == OPEN ? "OPEN" : "CLOSE";
  return wrun_io_fail(s, BAD_OPTION, "Bad %s parameter in %s statement", keywords[keyword].name, statement);
}

#define SETTER(name, keyword)                                                                                          \
  bool IO(name)(struct statement * s, const char *word, size_t length) { return choose(s, keyword, word, length); }

SETTER(SetAccess, ACCESS)
SETTER(SetAction, ACTION)
SETTER(SetAdvance, ADVANCE)
SETTER(SetAsynchronous, ASYNCHRONOUS)
SETTER(SetBlank, BLANK)
SETTER(SetCarriagecontrol, CARRIAGECONTROL)
SETTER(SetConvert, CONVERT)
SETTER(SetDecimal, DECIMAL)
SETTER(SetDelim, DELIM)
SETTER(SetEncoding, ENCODING)
SETTER(SetForm, FORM)
SETTER(SetPad, PAD)
SETTER(SetPosition, POSITION)
SETTER(SetRound, ROUND)
SETTER(SetSign, SIGN)
SETTER(SetStatus, s->verb == OPEN ? OPEN_STATUS : CLOSE_STATUS)

bool IO(SetFile)(struct statement *s, const char *path, size_t length) {
  s->path = wrun_io_trimmed_copy(path, length);
  return true;
}

bool IO(SetRec)(struct statement *s, int64_t rec) {
  s->has_rec = true;
  s->rec = rec;
  return true;
}

bool IO(SetPos)(struct statement *s, int64_t pos) {
  s->has_pos = true;
  s->pos = pos;
  return true;
}

bool IO(SetRecl)(struct statement *s, int64_t recl) {
  s->has_recl = true;
  s->recl = recl;
  return true;
}
