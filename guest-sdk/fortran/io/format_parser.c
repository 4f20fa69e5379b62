/* Parses formats, and keeps those that were used last. */
#include "io.h"

struct parser {
  struct format *format;
  const char *text;
  size_t length, at;
  int depth;
  int open_groups[MAX_GROUP_DEPTH]; /* the indices of their descriptors */
  int last_data;                    /* the index of the last data edit descriptor */
};

/* Notes the first error, at the character that was taken last. */
static void complain(struct parser *p, const char *message) {
  struct format *f = p->format;
  if (f->error[0])
    return;
  snprintf(f->error, sizeof f->error, "%s", message);
  f->error_column = p->at > 0 ? p->at - 1 : 0;
}

/* Blanks mean nothing outside strings. */
static int peek(struct parser *p) {
  while (p->at < p->length && is_blank(p->text[p->at]))
    p->at++;
  return p->at < p->length ? upper_case((unsigned char)p->text[p->at]) : EOF;
}

static int take(struct parser *p) {
  int c = peek(p);
  if (c != EOF)
    p->at++;
  return c;
}

static bool accept(struct parser *p, int c) {
  if (peek(p) != c)
    return false;
  p->at++;
  return true;
}

static int number(struct parser *p) {
  if (!is_digit(peek(p)))
    return ABSENT;
  int64_t value = 0;
  while (is_digit(peek(p))) {
    value = 10 * value + take(p) - '0';
    if (value > INT32_MAX) {
      complain(p, "Number too large in format");
      value = 1;
    }
  }
  return value;
}

static int required_number(struct parser *p, int least, const char *message) {
  int value = number(p);
  if (value == ABSENT)
    take(p);
  if (value < least)
    complain(p, message);
  return value;
}

static int edit_count(const struct format *f) { return f->edits.length / sizeof(struct edit); }

static struct edit *edit_at(const struct format *f, int index) { return (struct edit *)f->edits.data + index; }

static void parse_quoted(struct parser *p, struct edit *e, int quote) {
  struct buffer *constants = &p->format->constants;
  e->text = constants->length;
  for (;; p->at++) {
    if (p->at == p->length) {
      complain(p, "Unterminated character constant in format");
      return;
    }
    if (p->text[p->at] == quote) {
      p->at++;
      if (p->at == p->length || p->text[p->at] != quote)
        return;
    }
    append_char(constants, p->text[p->at]);
    e->length++;
  }
}

static void parse_hollerith(struct parser *p, struct edit *e, int count) {
  if (count <= 0 || (size_t)count > p->length - p->at) {
    complain(p, "Hollerith constant extends past the end of the format");
    return;
  }
  e->text = p->format->constants.length;
  e->length = count;
  append(&p->format->constants, p->text + p->at, count);
  p->at += count;
}

static void parse_dt(struct parser *p, struct edit *e) {
  struct buffer *constants = &p->format->constants;
  e->code = EDIT_DT;
  if (peek(p) == '\'' || peek(p) == '"')
    parse_quoted(p, e, take(p));
  append_copies(constants, 0, -constants->length % sizeof(int));
  e->values = constants->length;
  if (!accept(p, '('))
    return;
  do {
    bool negative = accept(p, '-');
    accept(p, '+');
    int value = required_number(p, 0, "Integer required in the v-list of a DT descriptor");
    if (negative)
      value = -value;
    append(constants, &value, sizeof value);
    e->value_count++;
  } while (accept(p, ','));
  if (take(p) != ')')
    complain(p, "Right parenthesis expected in format");
}

static void parse_integer_edit(struct parser *p, struct edit *e, enum edit_code code) {
  e->code = code;
  e->width = required_number(p, 0, "Nonnegative width required in format");
  if (accept(p, '.'))
    e->digits = required_number(p, 0, "Nonnegative width required in format");
  if (e->width > 0 && e->digits > e->width)
    complain(p, "Minimum digits exceeds field width");
}

static void parse_real_edit(struct parser *p, struct edit *e, enum edit_code code) {
  e->code = code;
  e->width = required_number(p, 0, "Nonnegative width required in format");
  if (!accept(p, '.')) {
    if (code == EDIT_G && e->width == 0)
      return;
    take(p);
    complain(p, "Period required in format");
  }
  e->digits = required_number(p, 0, "Nonnegative width required in format");
  if (code != EDIT_F && accept(p, 'E'))
    e->exponent = required_number(p, 0, "Positive exponent width required in format");
}

static void parse_e(struct parser *p, struct edit *e) {
  if (accept(p, 'X'))
    complain(p, "The EX edit descriptor is not supported");
  else if (accept(p, 'N'))
    parse_real_edit(p, e, EDIT_EN);
  else
    parse_real_edit(p, e, accept(p, 'S') ? EDIT_ES : EDIT_E);
}

/* Takes a descriptor that sets a mode, if its first letter and the next one spell one. */
static bool parse_mode(struct parser *p, struct edit *e, int first) {
  static const struct {
    char name[3];
    uint8_t keyword, choice;
  } modes[] = {
      {"BN", BLANK, BLANK_NULL},      {"BZ", BLANK, BLANK_ZERO},       {"DC", DECIMAL, DECIMAL_COMMA},
      {"DP", DECIMAL, DECIMAL_POINT}, {"RC", ROUND, ROUND_COMPATIBLE}, {"RD", ROUND, ROUND_DOWN},
      {"RN", ROUND, ROUND_NEAREST},   {"RP", ROUND, ROUND_PROCESSOR},  {"RU", ROUND, ROUND_UP},
      {"RZ", ROUND, ROUND_ZERO},      {"SP", SIGN, SIGN_PLUS},         {"SS", SIGN, SIGN_SUPPRESS},
      {"S", SIGN, SIGN_PROCESSOR},
  };
  for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
    const char *name = modes[i].name;
    if (name[0] == first && (!name[1] || accept(p, name[1]))) {
      e->code = EDIT_MODE;
      e->keyword = modes[i].keyword;
      e->choice = modes[i].choice;
      return true;
    }
  }
  return false;
}

static void open_group(struct parser *p, struct edit *e) {
  int index = edit_count(p->format);
  e->code = EDIT_OPEN_GROUP;
  if (p->depth == MAX_GROUP_DEPTH) {
    complain(p, "Parentheses nested too deeply in format");
    return;
  }
  if (p->depth == 0)
    p->format->reversion = index;
  p->open_groups[p->depth] = index;
  p->depth++;
}

static void close_group(struct parser *p, struct edit *e) {
  if (p->depth == 0) {
    e->code = EDIT_END;
    return;
  }
  p->depth--;
  e->code = EDIT_CLOSE_GROUP;
  e->group = p->open_groups[p->depth];
  if (edit_at(p->format, e->group)->count == UNLIMITED && p->last_data < e->group)
    complain(p, "'*' requires at least one associated data descriptor");
}

static void unexpected(struct parser *p, int c) {
  char message[40];
  snprintf(message, sizeof message, "Unexpected element '%c' in format", c);
  complain(p, c == EOF ? "Unexpected end of format string" : message);
}

/* Parses what follows a descriptor's first character. `count` is the number before that. */
static void parse_rest(struct parser *p, struct edit *e, int first, int count) {
  switch (first) {
  case '(':
    return open_group(p, e);
  case ')':
    return close_group(p, e);
  case '\'':
  case '"':
    e->code = EDIT_STRING;
    return parse_quoted(p, e, first);
  case 'H':
    e->code = EDIT_STRING;
    return parse_hollerith(p, e, count);
  case '/':
    e->code = EDIT_SLASH;
    return;
  case ':':
    e->code = EDIT_COLON;
    return;
  case '$':
    e->code = EDIT_DOLLAR;
    return;
  case 'X':
    e->code = EDIT_TR;
    return;
  case 'T':
    e->code = EDIT_T;
    if (peek(p) == 'L' || peek(p) == 'R')
      e->code = take(p) == 'L' ? EDIT_TL : EDIT_TR;
    e->count = required_number(p, 1, "Positive integer required in format");
    return;
  case 'P':
    e->code = EDIT_P;
    if (count == ABSENT)
      unexpected(p, first);
    return;
  case 'I':
    return parse_integer_edit(p, e, EDIT_I);
  case 'B':
    return parse_integer_edit(p, e, EDIT_B);
  case 'O':
    return parse_integer_edit(p, e, EDIT_O);
  case 'Z':
    return parse_integer_edit(p, e, EDIT_Z);
  case 'F':
    return parse_real_edit(p, e, EDIT_F);
  case 'G':
    return parse_real_edit(p, e, EDIT_G);
  case 'E':
    return parse_e(p, e);
  case 'D':
    return accept(p, 'T') ? parse_dt(p, e) : parse_real_edit(p, e, EDIT_D);
  case 'L':
    e->code = EDIT_L;
    e->width = number(p);
    return;
  case 'A':
    e->code = EDIT_A;
    e->width = number(p);
    if (e->width == 0)
      complain(p, "Zero width in format descriptor");
    return;
  default:
    return unexpected(p, first);
  }
}

/* Commas are optional, as gfortran has it. */
static struct edit parse_edit(struct parser *p) {
  while (peek(p) == ',')
    take(p);
  bool negative = accept(p, '-');
  bool has_sign = negative || accept(p, '+');
  int count = accept(p, '*') ? UNLIMITED : number(p);
  int first = take(p);
  struct edit e = {.count = count == ABSENT ? 1 : count, .width = ABSENT, .digits = ABSENT, .exponent = ABSENT};
  e.column = p->at - 1;
  if (negative)
    e.count = -e.count;
  if ((has_sign || count == 0) && first != 'P')
    complain(p, "Expected P edit descriptor in format");
  else if (count == UNLIMITED && first != '(')
    complain(p, "Left parenthesis required after '*'");
  else if (!parse_mode(p, &e, first))
    parse_rest(p, &e, first, count);
  return e;
}

static void parse(struct format *f) {
  struct parser p = {.format = f, .text = f->text.data, .length = f->text.length, .last_data = -1};
  if (take(&p) != '(')
    complain(&p, "Missing initial left parenthesis in format");
  while (!f->error[0]) {
    struct edit e = parse_edit(&p);
    if (e.code <= EDIT_DT)
      p.last_data = edit_count(f);
    append(&f->edits, &e, sizeof e);
    if (e.code == EDIT_END)
      return;
  }
}

void wrun_io_release_format(struct format *f) {
  f->users--;
  if (f->users > 0)
    return;
  free(f->text.data);
  free(f->edits.data);
  free(f->constants.data);
  free(f);
}

/* Compares by words, since formats are short and a variable that holds one is mostly blanks. */
static bool has_text(const struct format *f, const char *text, size_t length) {
  if (f->text.length != length)
    return false;
  size_t at = 0;
  for (; at + 8 <= length; at += 8) {
    uint64_t ours;
    uint64_t theirs;
    memcpy(&ours, f->text.data + at, 8);
    memcpy(&theirs, text + at, 8);
    if (ours != theirs)
      return false;
  }
  while (at < length && f->text.data[at] == text[at])
    at++;
  return at == length;
}

/* The cache is indexed by the text's address, but a variable may have changed, so the text is compared. */
struct format *wrun_io_acquire_format(const char *text, size_t length) {
  static struct format *cache[61];
  struct format **slot = &cache[(uint32_t)(uintptr_t)text % (sizeof cache / sizeof *cache)];
  if (!*slot || !has_text(*slot, text, length)) {
    if (*slot)
      wrun_io_release_format(*slot);
    *slot = wrun_io_allocate(sizeof **slot);
    (*slot)->users = 1;
    append(&(*slot)->text, text, length);
    parse(*slot);
  }
  (*slot)->users++;
  return *slot;
}
