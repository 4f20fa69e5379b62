/* List-directed input, whose rules the values of a namelist follow too. */
#include "io.h"

enum { MAX_REPEATS = 200000000 };

/* As with gfortran, a semicolon ends a number even where the separator is the comma. */
static inline bool is_separator(const struct statement *s, int c, enum category category) {
  return c == value_separator(&s->modes) || (c == ';' && category != CATEGORY_CHARACTER);
}

static inline bool ends_value(const struct statement *s, int c, enum category category) {
  if (c > ';')
    return false;
  return c == EOF || is_blank(c) || c == '\n' || c == '/' || is_separator(s, c, category) ||
         (c == '!' && s->style == NAMELIST);
}

/* Returns the next character that is not blank, in this record or a later one, or EOF after an error. */
int wrun_io_skip_blanks(struct statement *s) {
  struct unit *u = s->unit;
  for (;;) {
    int c = peek_at(u, 0);
    if (is_blank(c) || c == '\n') {
      u->position++;
    } else if (c == '!' && s->style == NAMELIST) {
      /* A string that is read as a file may hold several lines. */
      u->position += find_byte(u->record.data + u->position, u->record.length - u->position, '\n');
    } else if (c != EOF) {
      return c;
    } else if (!wrun_io_next_record(s)) {
      return EOF;
    }
  }
}

/* Takes what stands before a closing quote or parenthesis, which may be in a later record. */
static void take_until(struct statement *s, char closing) {
  struct unit *u = s->unit;
  u->position++;
  while (!s->status) {
    size_t rest = u->record.length - u->position;
    size_t length = find_byte(u->record.data + u->position, rest, closing);
    wrun_io_take_characters(s, &s->value, length);
    if (length == rest) {
      wrun_io_next_record(s);
      continue;
    }
    u->position++;
    if (closing == ')' || peek_at(u, 0) != closing)
      return;
    wrun_io_take_characters(s, &s->value, 1);
  }
}

static void take_repeat_count(struct statement *s) {
  struct unit *u = s->unit;
  size_t length = 0;
  int64_t count = 0;
  for (; is_digit(peek_at(u, length)); length++) {
    if (count <= MAX_REPEATS)
      count = 10 * count + peek_at(u, length) - '0';
  }
  s->list.repeats = 1;
  if (length == 0 || peek_at(u, length) != '*')
    return;
  if (count == 0)
    wrun_io_fail(s, BAD_VALUE, "Zero repeat count in item %d of list input", s->item_count);
  else if (count > MAX_REPEATS)
    wrun_io_fail(s, BAD_VALUE, "Repeat count overflow in item %d of list input", s->item_count);
  s->list.repeats = count;
  u->position += length + 1;
}

/* Goes to the start of the next value. Returns false if there are no more. */
bool wrun_io_find_value(struct statement *s, enum category category) {
  struct list *list = &s->list;
  if (list->stopped)
    return false;
  int c = wrun_io_skip_blanks(s);
  if (list->after_value && (is_separator(s, c, category) || (c == ';' && !list->after_string))) {
    s->unit->position++;
    c = wrun_io_skip_blanks(s);
  }
  list->after_value = false;
  list->stopped = c == EOF || c == '/' || (s->style == NAMELIST && wrun_io_at_namelist_name(s, category));
  return !list->stopped;
}

static void take_value(struct statement *s, enum category category) {
  struct list *list = &s->list;
  struct unit *u = s->unit;
  take_repeat_count(s);
  int c = peek_at(u, 0);
  bool quoted = c == '\'' || c == '"';
  list->null = ends_value(s, c, category);
  list->opening = quoted || (c == '(' && category == CATEGORY_COMPLEX) ? c : 0;
  list->after_value = true;
  list->after_string = category == CATEGORY_CHARACTER && !quoted;
  s->value.length = 0;
  if (list->opening) {
    take_until(s, quoted ? c : ')');
    int next = peek_at(u, 0);
    if (quoted && !ends_value(s, next, CATEGORY_INTEGER) && !(s->style == NAMELIST && (next == '&' || next == '$')))
      wrun_io_fail(s, BAD_VALUE, "Invalid string input in item %d", s->item_count);
    return;
  }
  size_t length = 0;
  while (!ends_value(s, peek_at(u, length), category))
    length++;
  wrun_io_take_characters(s, &s->value, length);
}

static enum conversion to_complex(struct statement *s, const struct item *item) {
  const char *text = s->value.data;
  size_t length = s->value.length;
  size_t comma = find_byte(text, length, value_separator(&s->modes));
  struct item real = complex_part(item, 0);
  struct item imaginary = complex_part(item, 1);
  if (comma == length || wrun_io_to_real(&real, text, comma, &s->modes, ABSENT) != CONVERTED)
    return MALFORMED;
  return wrun_io_to_real(&imaginary, text + comma + 1, length - comma - 1, &s->modes, ABSENT);
}

static enum conversion convert(struct statement *s, const struct item *item) {
  const char *text = s->value.data;
  size_t length = s->value.length;
  if (item->category == CATEGORY_CHARACTER) {
    wrun_io_store_characters(s, item, text, length);
    return CONVERTED;
  }
  if (s->list.opening != (item->category == CATEGORY_COMPLEX ? '(' : 0))
    return MALFORMED;
  switch (item->category) {
  case CATEGORY_INTEGER:
    return wrun_io_to_integer(item, text, length, 10, false);
  case CATEGORY_REAL:
    return wrun_io_to_real(item, text, length, &s->modes, ABSENT);
  case CATEGORY_COMPLEX:
    return to_complex(s, item);
  default:
    return wrun_io_to_logical(item, text, length);
  }
}

static void report(struct statement *s, enum category category, enum conversion outcome) {
  int item = s->item_count;
  if (outcome == OVERFLOWED)
    wrun_io_fail(s, BAD_VALUE, "Integer overflow while reading item %d", item);
  else if (s->style == NAMELIST)
    wrun_io_fail(s, BAD_VALUE, "Bad data for namelist object %s", s->list.object_name);
  else if (category == CATEGORY_INTEGER)
    wrun_io_fail(s, BAD_VALUE, "Bad integer for item %d in list input", item);
  else if (category == CATEGORY_REAL)
    wrun_io_fail(s, BAD_VALUE, "Bad real number in item %d of list input", item);
  else if (category == CATEGORY_COMPLEX)
    wrun_io_fail(s, BAD_VALUE, "Bad complex value in item %d of list input", item);
  else
    wrun_io_fail(s, BAD_VALUE, "Bad logical value while reading item %d", item);
}

void wrun_io_read_listed(struct statement *s, const struct item *item) {
  struct list *list = &s->list;
  if (list->repeats == 0) {
    if (!wrun_io_find_value(s, item->category))
      return;
    take_value(s, item->category);
  }
  list->repeats--;
  if (list->null || s->status)
    return;
  enum conversion outcome = convert(s, item);
  if (outcome != CONVERTED)
    report(s, item->category, outcome);
}

/* A child statement takes the separator after its last value, so that the next one starts on data. */
void wrun_io_end_child_list(struct statement *s) {
  struct unit *u = s->unit;
  if (s->status || !s->list.after_value)
    return;
  while (is_blank(peek_at(u, 0)))
    u->position++;
  bool separated = peek_at(u, 0) == value_separator(&s->modes);
  if (separated)
    u->position++;
  s->parent->list.after_value = !separated;
}
