/* The steps of a statement: begin, specifiers, start, items, answers, end. */
#include <stdarg.h>
#include <strings.h>

#include "io.h"

struct statement *wrun_f_statement;
static int last_status;

/* Records a statement's first error, and returns false. */
bool wrun_f_fail(struct statement *s, int status, const char *format, ...) {
  if (s->status) return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(s->message, sizeof s->message, format, arguments);
  va_end(arguments);
  s->status = status;
  return false;
}

struct specifier *wrun_f_specifier(struct statement *s, const char *name) {
  for (int i = 0; i < s->specifier_count; i++)
    if (!strcmp(s->specifiers[i].name, name)) return &s->specifiers[i];
  return NULL;
}

/* Returns the place of a specifier's value among choices that blanks separate. */
int wrun_f_choice(struct statement *s, const char *name, const char *choices, int otherwise) {
  const struct specifier *given = wrun_f_specifier(s, name);
  if (!given) return otherwise;
  for (int i = 0; *choices; i++) {
    int length = strcspn(choices, " ");
    if (length == given->text.length && !strncasecmp(choices, given->text.data, length)) return i;
    choices += length + (choices[length] == ' ');
  }
  wrun_f_fail(s, BAD_OPTION, "%s cannot be '%s'", name, given->text.data);
  return otherwise;
}

static void take_mode(struct statement *s, char *mode, const char *name, const char *choices, const char *letters) {
  int choice = wrun_f_choice(s, name, choices, -1);
  if (choice >= 0) *mode = letters[choice];
}

void wrun_f_take_modes(struct statement *s, struct modes *modes) {
  take_mode(s, &modes->blank, "blank", "null zero", "nz");
  take_mode(s, &modes->decimal, "decimal", "point comma", "pc");
  take_mode(s, &modes->delim, "delim", "none apostrophe quote", "naq");
  take_mode(s, &modes->pad, "pad", "yes no", "yn");
  take_mode(s, &modes->round, "round", "up down zero nearest compatible processor_defined", "udzncn");
  take_mode(s, &modes->sign, "sign", "plus suppress processor_defined", "pss");
}

void wrun_io_begin_(const int *action) {
  struct statement *s = wrun_f_allocate(sizeof *s);
  *s = (struct statement){.outer = wrun_f_statement, .action = *action};
  wrun_f_statement = s;
}

void wrun_io_name_(const struct string *name) {
  struct statement *s = wrun_f_statement;
  if (s->specifier_count == MAX_SPECIFIERS) wrun_f_stop("an input or output statement has too many specifiers");
  struct specifier *added = &s->specifiers[s->specifier_count++];
  snprintf(added->name, sizeof added->name, "%.*s", (int)name->length, name->data);
  wrun_f_extend(&added->text, 0);
}

/* The elements of an array of strings, which may hold a format, come one by one. */
static void specify(struct statement *s, struct item value) {
  struct specifier *last = &s->specifiers[s->specifier_count - 1];
  if (value.type == INTEGER)
    last->number = wrun_f_integer(value);
  else if (value.type == CHARACTER)
    wrun_f_append(&last->text, value.data, value.size);
  else
    wrun_f_fail(s, BAD_OPTION, "%s must be an integer or a string", last->name);
}

void wrun_io_unit_string_(const struct string *line) { wrun_f_append(&wrun_f_statement->lines, line, sizeof *line); }

#define UNIT_NUMBER(name, type)                  \
  void wrun_io_unit_##name##_(type *number) {    \
    wrun_io_name_(&(struct string){"unit", 4});  \
    specify(wrun_f_statement, (struct item){INTEGER, sizeof *number, number}); \
  }
UNIT_NUMBER(i1, int8_t)
UNIT_NUMBER(i2, int16_t)
UNIT_NUMBER(i4, int32_t)
UNIT_NUMBER(i8, int64_t)

void wrun_io_start_(void) {
  struct statement *s = wrun_f_statement;
  for (int i = 0; i < s->specifier_count; i++) {
    struct text *t = &s->specifiers[i].text;
    while (t->length > 0 && t->data[t->length - 1] == ' ') t->data[--t->length] = '\0';
  }
  s->stage = TRANSFERRING;
  s->unit = wrun_f_find_unit(s);
  const struct specifier *number = wrun_f_specifier(s, "unit");
  if (s->status || s->action == INQUIRE || s->action == DATA) return;
  if (s->action == OPEN)
    s->unit = wrun_f_connect(s, number ? number->number : 0);
  else if (s->action == CLOSE)
    wrun_f_close(s);
  else if (s->action == READ || s->action == WRITE)
    wrun_f_begin_transfer(s);
  else
    wrun_f_move(s);
}

static void edit(struct statement *s, struct item item) {
  if (item.type == COMPLEX) {
    int half = item.size / 2;
    edit(s, (struct item){REAL, half, item.data});
    edit(s, (struct item){REAL, half, (char *)item.data + half});
    return;
  }
  static const char *const names[] = {"an integer", "a real", "a complex", "a logical", "a string"};
  static const char *const letters[] = {"IBOZGA", "FEDBOZGA", "", "LGBOZA", "AGBOZ"};
  const struct edit *e = wrun_f_next_edit(s, true);
  if (!e) return;
  if (!strchr(letters[item.type], e->letter))
    wrun_f_fail(s, BAD_FORMAT, "%c editing cannot take %s, in the format %s", e->letter, names[item.type], s->format.text);
  else if (s->action == READ)
    wrun_f_read_edited(s, *e, item);
  else
    wrun_f_write_edited(s, *e, item);
}

void wrun_f_transfer(struct item item) {
  struct statement *s = wrun_f_statement;
  if (s->action == DATA) return s->stage == SPECIFYING ? wrun_f_add_constant(s, item) : wrun_f_take_constant(s, item);
  if (s->stage == SPECIFYING) return specify(s, item);
  if (s->stage == ANSWERING) return wrun_f_answer(s, item);
  if (s->status) return;
  if (s->action == INQUIRE)
    s->transferred += item.type == LOGICAL ? (int)sizeof(int) : item.size;
  else if (s->style == UNFORMATTED)
    wrun_f_unformatted(s, item);
  else if (s->style == EDITED)
    edit(s, item);
  else if (s->action == READ)
    wrun_f_read_listed(s, item);
  else
    wrun_f_write_listed(s, item);
}

static void finish_items(struct statement *s) {
  if (s->stage == TRANSFERRING && (s->action == READ || s->action == WRITE)) wrun_f_end_transfer(s);
  s->stage = ANSWERING;
}

void wrun_io_ask_(const struct string *name) {
  struct statement *s = wrun_f_statement;
  finish_items(s);
  snprintf(s->question, sizeof s->question, "%.*s", (int)name->length, name->data);
}

int wrun_io_status_(void) { return wrun_f_statement->status; }

int wrun_io_last_(void) { return last_status; }

/* The bits of handled say what the program deals with itself. */
void wrun_io_end_(const int *handled, const struct string *place) {
  enum { ERRORS = 1, FILE_ENDS = 2, RECORD_ENDS = 4 };
  struct statement *s = wrun_f_statement;
  finish_items(s);
  last_status = s->status;
  if (s->status && !(*handled & (s->status > 0 ? ERRORS : s->status == END_OF_FILE ? FILE_ENDS : RECORD_ENDS))) {
    fprintf(stderr, "%.*s: %s\n", (int)place->length, place->data, s->message);
    exit(2);
  }
  wrun_f_statement = s->outer;
  for (int i = 0; i < s->specifier_count; i++) free(s->specifiers[i].text.data);
  free(s->lines.data);
  free(s->internal.record.data);
  free(s->list.value.data);
  free(s);
}
