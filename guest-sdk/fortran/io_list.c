/* List-directed input, which the values of a namelist follow too. */
#include <ctype.h>

#include "io.h"

/* The record ends in a NUL. */
static const char *here(const struct statement *s) { return s->unit->record.data + s->unit->position; }

static bool at_record_end(const struct statement *s) { return s->unit->position >= s->unit->record.length; }

static char separator(const struct statement *s) { return s->modes.decimal == 'c' ? ';' : ','; }

static bool at_value_end(const struct statement *s) {
  char c = *here(s);
  return at_record_end(s) || c == ' ' || c == '\t' || c == '/' || c == separator(s) || (c == '!' && s->list.in_namelist);
}

/* Returns the next character that is not blank, in this record or a later one, or EOF. */
int wrun_f_skip_blanks(struct statement *s) {
  for (;;) {
    if (at_record_end(s) || (s->list.in_namelist && *here(s) == '!')) {
      if (!wrun_f_next_record(s)) return EOF;
    } else if (*here(s) == ' ' || *here(s) == '\t') {
      s->unit->position++;
    } else {
      return (unsigned char)*here(s);
    }
  }
}

/* Takes what stands before a closing quote or bracket, which may be in a later record. */
static void take_until(struct statement *s, char closing) {
  for (s->unit->position++;;) {
    if (at_record_end(s)) {
      if (!wrun_f_next_record(s)) return;
      continue;
    }
    char c = s->unit->record.data[s->unit->position++];
    if (c == closing) {
      if (closing == ')' || *here(s) != closing) return;
      s->unit->position++;
    }
    wrun_f_append(&s->list.value, &c, 1);
  }
}

static bool at_name_or_group_end(const char *at) {
  if (*at == '&' || *at == '$') return true;
  if (!isalpha((unsigned char)*at)) return false;
  while (isalnum((unsigned char)*at) || *at == '_' || *at == '%') at++;
  at += strspn(at, " \t");
  return *at == '=' || *at == '(';
}

/* Finds the next value, with its repeat count. It returns false if there are no more. */
static bool scan(struct statement *s, enum type type) {
  struct list *list = &s->list;
  int c = wrun_f_skip_blanks(s);
  if (c == separator(s) && list->after_value) s->unit->position++, c = wrun_f_skip_blanks(s);
  list->after_value = false;
  if (c == EOF || c == '/' || (list->in_namelist && at_name_or_group_end(here(s)))) return false;
  list->after_value = true, list->repeats = 1, list->value.length = 0;
  wrun_f_extend(&list->value, 0);
  int digits = strspn(here(s), "0123456789");
  if (digits > 0 && here(s)[digits] == '*') {
    if (digits > 9 || (list->repeats = atoi(here(s))) == 0) return wrun_f_fail(s, BAD_VALUE, "Bad repeat count in the input");
    s->unit->position += digits + 1;
  }
  c = *here(s);
  list->null = at_value_end(s), list->quoted = c == '\'' || c == '"';
  if (list->quoted || (c == '(' && type == COMPLEX))
    take_until(s, list->quoted ? c : ')');
  else
    for (; !at_value_end(s); s->unit->position++) wrun_f_append(&list->value, here(s), 1);
  return !s->status;
}

static void convert(struct statement *s, struct item item, const char *text, int length) {
  s->modes.blank = 'n';
  if (s->list.quoted || (item.type == REAL && !strpbrk(text, "0123456789nN")))
    wrun_f_fail(s, BAD_VALUE, "Bad value '%s' in the input", text);
  else
    wrun_f_convert(s, (struct edit){.letter = 'G'}, item, text, length);
}

/* Returns whether the input had a value for the item, if only a null one. */
bool wrun_f_read_listed(struct statement *s, struct item item) {
  struct list *list = &s->list;
  if (list->stopped || (list->repeats == 0 && (list->stopped = !scan(s, item.type)))) return false;
  list->repeats--;
  const char *text = list->value.data, *comma = strchr(text, separator(s));
  int half = item.size / 2;
  if (list->null) return true;
  if (item.type == CHARACTER) {
    wrun_f_set_string(item, text, list->value.length);
  } else if (item.type != COMPLEX) {
    convert(s, item, text, list->value.length);
  } else if (comma) {
    convert(s, (struct item){REAL, half, item.data}, text, comma - text);
    convert(s, (struct item){REAL, half, (char *)item.data + half}, comma + 1, strlen(comma + 1));
  } else {
    wrun_f_fail(s, BAD_VALUE, "Bad complex value '%s' in the input", text);
  }
  return !s->status;
}
