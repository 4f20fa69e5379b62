/* Walks a format, doing what its control descriptors say, up to each data descriptor. */
#include <ctype.h>

#include "io.h"

enum { ABSENT = -1, UNLIMITED = INT32_MAX, MAX_NUMBER = 100000000 };

/* Blanks mean nothing outside strings. */
static char peek(struct format *f) {
  while (*f->at == ' ' || *f->at == '\t') f->at++;
  return toupper((unsigned char)*f->at);
}

static bool accept(struct format *f, char c) { return peek(f) == c && f->at++; }

static bool malformed(struct statement *s) {
  return wrun_f_fail(s, BAD_FORMAT, "Error at character %d of the format %s", (int)(s->format.at - s->format.text), s->format.text);
}

static int number(struct statement *s) {
  struct format *f = &s->format;
  int value = isdigit(peek(f)) ? 0 : ABSENT;
  while (isdigit(peek(f)) && (value < MAX_NUMBER || malformed(s))) value = 10 * value + *f->at++ - '0';
  return value;
}

static void open_group(struct statement *s, int repeats) {
  struct format *f = &s->format;
  if (f->depth == MAX_GROUPS) return (void)malformed(s);
  f->groups[f->depth].start = f->at;
  f->groups[f->depth++].repeats = repeats;
}

void wrun_f_begin_format(struct statement *s, const char *text) {
  struct format *f = &s->format;
  s->style = EDITED;
  f->text = f->at = text;
  if (!accept(f, '(')) malformed(s);
  f->reversion = f->at;
  open_group(s, 1);
}

static void close_group(struct statement *s) {
  struct format *f = &s->format;
  if (f->depth > 1 && --f->groups[f->depth - 1].repeats == 0) {
    f->depth--;
    return;
  }
  if (f->depth == 1 || f->groups[f->depth - 1].repeats > MAX_NUMBER * 10) {
    if (!f->took_item) wrun_f_fail(s, BAD_FORMAT, "The format %s has no descriptor for an item", f->text);
    f->took_item = false;
  }
  f->at = f->depth == 1 ? f->reversion : f->groups[f->depth - 1].start;
  if (f->depth == 1 && !s->status) wrun_f_next_record(s);
}

static void literal(struct statement *s, const char *text, int length) {
  if (s->action == WRITE)
    wrun_f_put(s, text, length);
  else
    s->unit->position += length;
}

static void quoted(struct statement *s, char quote) {
  struct format *f = &s->format;
  for (bool doubled = true; doubled;) {
    const char *end = strchr(f->at, quote);
    if (!end) return (void)malformed(s);
    doubled = end[1] == quote;
    literal(s, f->at, end - f->at + doubled);
    f->at = end + 1 + doubled;
  }
}

static void tab(struct statement *s) {
  struct format *f = &s->format;
  int *position = &s->unit->position, direction = accept(f, 'L') ? -1 : accept(f, 'R'), count = number(s);
  if (count == ABSENT) malformed(s);
  *position = direction ? *position + direction * count : s->left_limit + count - 1;
  if (*position < s->left_limit) *position = s->left_limit;
}

/* Takes the second letter of a descriptor such as BZ, if it is one of these. */
static bool set_mode(struct format *f, char *mode, const char *letters) {
  if (!peek(f) || !strchr(letters, peek(f))) return false;
  *mode = tolower(*f->at++);
  return true;
}

static void data_descriptor(struct statement *s, char letter, int repeats) {
  struct format *f = &s->format;
  struct edit e = {.letter = letter, .digits = ABSENT, .exponent = ABSENT};
  if (!letter || !strchr("IBOZFEDGLA", letter)) return (void)malformed(s);
  if (letter == 'E' && (peek(f) == 'S' || peek(f) == 'N')) e.variant = toupper(*f->at++);
  e.width = number(s);
  if (accept(f, '.') && (e.digits = number(s)) == ABSENT) malformed(s);
  if (strchr("EDG", letter) && e.digits != ABSENT && accept(f, 'E') && (e.exponent = number(s)) == ABSENT) malformed(s);
  if (repeats == 0 || (e.width == ABSENT && !strchr("AL", letter)) || (e.digits == ABSENT && strchr("FED", letter))) malformed(s);
  f->edit = e, f->repeats = repeats;
}

/* Takes one descriptor. It returns false where a list with no more items ends the format. */
static bool step(struct statement *s, bool have_item) {
  struct format *f = &s->format;
  while (accept(f, ',')) continue;
  const char *start = f->at;
  int sign = accept(f, '-') ? -1 : (accept(f, '+'), 1);
  int given = accept(f, '*') ? UNLIMITED : number(s), count = given == ABSENT ? 1 : given;
  char letter = peek(f);
  f->at += letter != '\0';
  switch (letter) {
  case '(':
    if (f->depth == 1) f->reversion = start;
    count ? open_group(s, count) : (void)malformed(s);
    break;
  case ')':
    if (f->depth == 1 && !have_item) return false;
    close_group(s);
    break;
  case ':': return have_item;
  case '\'': case '"': quoted(s, letter); break;
  case 'H':
    if ((int)strnlen(f->at, count) < count) return malformed(s);
    literal(s, f->at, count);
    f->at += count;
    break;
  case '/':
    while (count-- > 0 && wrun_f_next_record(s)) continue;
    break;
  case '$': s->advancing = false; break;
  case 'X': s->unit->position += count; break;
  case 'T': tab(s); break;
  case 'P': s->modes.scale = sign * count; break;
  case 'S':
    if (!set_mode(f, &s->modes.sign, "PS")) s->modes.sign = 's';
    break;
  case 'R': return set_mode(f, &s->modes.round, "UDZNCP") || malformed(s);
  default:
    if ((letter == 'B' && set_mode(f, &s->modes.blank, "NZ")) || (letter == 'D' && set_mode(f, &s->modes.decimal, "CP"))) break;
    data_descriptor(s, letter, count);
  }
  return true;
}

/* Returns the descriptor for the next item, or null after an error. */
const struct edit *wrun_f_next_edit(struct statement *s, bool have_item) {
  struct format *f = &s->format;
  while (!s->status && f->repeats == 0 && step(s, have_item)) continue;
  if (s->status || !have_item) return NULL;
  f->repeats--, f->took_item = true;
  return &f->edit;
}
