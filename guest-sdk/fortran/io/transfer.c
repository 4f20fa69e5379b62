/* The start and the end of a read or write statement. */
#include "io.h"

/* A format in an array of strings comes as a descriptor. */
static void take_format(struct statement *s, const char *text, size_t length, const struct descriptor *array) {
  s->style = EDITED;
  if (text || !array) {
    s->walk.format = wrun_io_acquire_format(text, length);
    return;
  }
  length = element_count(array) * array->element_size;
  char *joined = wrun_io_allocate(length + 1);
  wrun_f_gather(joined, array);
  s->walk.format = wrun_io_acquire_format(joined, length);
  free(joined);
}

static struct statement *begin_external(enum verb verb, enum style style, int number, SOURCE) {
  struct statement *s = wrun_io_begin_on_unit(verb, number, file, line);
  s->style = style;
  return s;
}

/* The descriptor may be a temporary, so it is copied. */
static struct statement *begin_array(enum verb verb, const struct descriptor *lines, SOURCE) {
  struct statement *s = wrun_io_begin(verb, file, line);
  s->style = LIST_DIRECTED;
  memcpy(&s->internal.lines, lines, sizeof *lines + lines->rank * sizeof(struct dimension));
  return s;
}

static struct statement *begin_string(enum verb verb, char *text, size_t length, SOURCE) {
  struct descriptor line_of_text = {.base = text, .element_size = length, .type = TYPE_CHARACTER1};
  return begin_array(verb, &line_of_text, file, line);
}

#define FORMAT const char *format, size_t format_length, const struct descriptor *format_array

/* Memory that compiled code could lend to the statement, and never does. */
#define UNUSED_AREA __attribute__((unused)) void **area, __attribute__((unused)) size_t area_size

#define BEGINNINGS(Direction, verb)                                                                                    \
  struct statement *IO(BeginUnformatted##Direction)(int number, SOURCE) {                                              \
    return begin_external(verb, UNFORMATTED, number, file, line);                                                      \
  }                                                                                                                    \
  struct statement *IO(BeginExternalList##Direction)(int number, SOURCE) {                                             \
    return begin_external(verb, LIST_DIRECTED, number, file, line);                                                    \
  }                                                                                                                    \
  struct statement *IO(BeginExternalFormatted##Direction)(FORMAT, int number, SOURCE) {                                \
    struct statement *s = begin_external(verb, EDITED, number, file, line);                                            \
    take_format(s, format, format_length, format_array);                                                               \
    return s;                                                                                                          \
  }                                                                                                                    \
  struct statement *IO(BeginInternalList##Direction)(char *text, size_t length, UNUSED_AREA, SOURCE) {                 \
    return begin_string(verb, text, length, file, line);                                                               \
  }                                                                                                                    \
  struct statement *IO(BeginInternalFormatted##Direction)(char *text, size_t length, FORMAT, UNUSED_AREA, SOURCE) {    \
    struct statement *s = begin_string(verb, text, length, file, line);                                                \
    take_format(s, format, format_length, format_array);                                                               \
    return s;                                                                                                          \
  }                                                                                                                    \
  struct statement *IO(BeginInternalArrayList##Direction)(const struct descriptor *lines, UNUSED_AREA, SOURCE) {       \
    return begin_array(verb, lines, file, line);                                                                       \
  }                                                                                                                    \
  struct statement *IO(BeginInternalArrayFormatted##Direction)(const struct descriptor *lines, FORMAT, UNUSED_AREA,    \
                                                               SOURCE) {                                               \
    struct statement *s = begin_array(verb, lines, file, line);                                                        \
    take_format(s, format, format_length, format_array);                                                               \
    return s;                                                                                                          \
  }

BEGINNINGS(Input, READ)
BEGINNINGS(Output, WRITE)

static void start_internal(struct statement *s) {
  struct internal_file *f = &s->internal;
  const struct descriptor *lines = &f->lines.descriptor;
  int kind = kind_of(lines);
  f->unit = (struct unit){
      .number = INTERNAL_UNIT,
      .access = SEQUENTIAL,
      .formatted = true,
      .writing = s->verb == WRITE,
      .record_length = lines->element_size / kind,
      .wide_kind = kind > 1 ? kind : 0,
  };
  cursor_start(&f->next_line, lines);
  f->lines_left = element_count(lines);
  s->unit = &f->unit;
  if (!lines->base && lines->element_size > 0)
    wrun_io_fail(s, BAD_UNIT, "The internal file is not allocated");
  else
    wrun_io_next_line(s);
}

/* A child goes on from where its parent stands, with its parent's modes. */
static void start_child(struct statement *s) {
  const struct statement *parent = s->parent;
  s->unit = parent->unit;
  s->modes = parent->modes;
  s->modes.scale = 0;
  s->left_limit = s->unit->position;
  s->advancing = false;
  if (s->verb != parent->verb)
    wrun_io_fail(s, BAD_ACTION, "A child statement must transfer in the direction of its parent");
  else if ((s->style == UNFORMATTED) != (parent->style == UNFORMATTED))
    wrun_io_fail(s, OPTION_CONFLICT, "A child statement must be formatted if and only if its parent is");
  else if (s->has_rec || s->has_pos)
    wrun_io_fail(s, OPTION_CONFLICT, "A child statement cannot have REC or POS");
}

static bool find_or_open_unit(struct statement *s) {
  s->unit = wrun_io_find_unit(s->number);
  if (s->unit)
    return true;
  if (s->number < 0)
    return wrun_io_fail(s, BAD_OPTION, "Unit number is negative and unit was not already opened with OPEN(NEWUNIT=...)");
  s->choices[FORM] = s->style == UNFORMATTED ? FORM_UNFORMATTED : FORM_FORMATTED;
  wrun_io_open(s);
  return s->status == 0;
}

static bool check_connection(struct statement *s) {
  const struct unit *u = s->unit;
  if (s->verb == READ && u->action == ACTION_WRITE)
    return wrun_io_fail(s, BAD_ACTION, "Cannot read from file opened for WRITE");
  if (s->verb == WRITE && u->action == ACTION_READ)
    return wrun_io_fail(s, BAD_ACTION, "Cannot write to file opened for READ");
  if (s->style != UNFORMATTED && !u->formatted)
    return wrun_io_fail(s, OPTION_CONFLICT, "Format present for UNFORMATTED data transfer");
  if (s->style == UNFORMATTED && u->formatted)
    return wrun_io_fail(s, OPTION_CONFLICT, "Missing format for FORMATTED data transfer");
  if (s->choices[ASYNCHRONOUS] == YES && !u->asynchronous)
    return wrun_io_fail(s, OPTION_CONFLICT, "ASYNCHRONOUS transfer without ASYNCHRONOUS='YES' in OPEN");
  return true;
}

static bool check_access(struct statement *s) {
  const struct unit *u = s->unit;
  if (u->access == DIRECT && !s->has_rec)
    return wrun_io_fail(s, MISSING_OPTION, "Direct access data transfer requires record number");
  if (u->access != DIRECT && s->has_rec)
    return wrun_io_fail(s, OPTION_CONFLICT, "Record number not allowed for %s access data transfer",
                        u->access == STREAM ? "stream" : "sequential");
  if (u->access != STREAM && s->has_pos)
    return wrun_io_fail(s, BAD_OPTION, "POS=specifier not allowed, Try OPEN with ACCESS='stream'");
  if (u->access == DIRECT && s->choices[ADVANCE])
    return wrun_io_fail(s, OPTION_CONFLICT, "ADVANCE specification conflicts with sequential access");
  if (u->access != SEQUENTIAL)
    return true;
  if (u->past_end)
    return wrun_io_fail(s, OPTION_CONFLICT,
                        "Sequential READ or WRITE not allowed after EOF marker, possibly use REWIND or BACKSPACE");
  if (s->verb == READ && u->writing && u->in_record)
    return wrun_io_fail(s, BAD_OPTION, "Cannot READ after a nonadvancing WRITE");
  return true;
}

static bool go_to_record(struct statement *s) {
  struct unit *u = s->unit;
  int64_t offset;
  if (s->rec <= 0)
    return wrun_io_fail(s, BAD_OPTION, "Record number must be positive");
  if (__builtin_mul_overflow(s->rec - 1, u->record_length, &offset))
    return wrun_io_fail(s, BAD_OPTION, "Record number too large");
  bool there = u->at_next_record && u->next_record == s->rec;
  u->next_record = s->rec;
  u->at_next_record = false;
  u->in_record = false;
  return there || wrun_io_seek(u, offset, SEEK_SET) || wrun_io_fail_with_errno(s);
}

static bool position_file(struct statement *s) {
  struct unit *u = s->unit;
  if (!wrun_io_turn(u, s->verb == WRITE))
    return wrun_io_fail_with_errno(s);
  if (s->has_rec)
    return go_to_record(s);
  if (!s->has_pos)
    return true;
  if (s->pos <= 0)
    return wrun_io_fail(s, BAD_OPTION, "POS=specifier must be positive");
  return wrun_io_seek(u, s->pos - 1, SEEK_SET) || wrun_io_fail_with_errno(s);
}

static void start_external(struct statement *s) {
  if (!find_or_open_unit(s) || !check_connection(s) || !check_access(s) || !position_file(s)) {
    s->stage = FINISHED;
    return;
  }
  struct unit *u = s->unit;
  s->modes = u->modes;
  u->position_word = 0;
  if (s->style == UNFORMATTED) {
    wrun_io_begin_unformatted(s);
    return;
  }
  if (u->in_record) {
    s->left_limit = u->position;
  } else if (s->verb == READ) {
    wrun_io_read_record(s);
  } else {
    u->record.length = 0;
    u->position = 0;
    u->emitted = 0;
  }
  u->in_record = s->status == 0;
}

/* The stage becomes TRANSFERRING only if the file was touched, so that there is something to end. */
void wrun_io_start_transfer(struct statement *s) {
  s->stage = FINISHED;
  if (s->status || (s->style == EDITED && !wrun_io_check_format(s)))
    return;
  s->stage = TRANSFERRING;
  s->advancing = s->choices[ADVANCE] != NO;
  if (s->has_number)
    s->parent = wrun_io_find_parent(s);
  if (s->parent)
    start_child(s);
  else if (s->has_number)
    start_external(s);
  else
    start_internal(s);
  wrun_io_take_modes(&s->modes, s->choices);
}

static void end_internal(struct statement *s) {
  struct unit *u = s->unit;
  if (s->verb == WRITE && u->in_record)
    wrun_io_write_record(s);
  if (u->wide_kind)
    free(u->record.data);
}

static void end_formatted_output(struct statement *s) {
  struct unit *u = s->unit;
  if (u->access == DIRECT || (s->advancing && !s->status)) {
    wrun_io_write_record(s);
    u->in_record = false;
  } else {
    wrun_io_write_partial_record(s);
    u->in_record = !s->status || u->emitted > 0;
  }
}

static void end_external(struct statement *s) {
  struct unit *u = s->unit;
  if (s->style == UNFORMATTED)
    wrun_io_end_unformatted(s);
  else if (s->verb == WRITE)
    end_formatted_output(s);
  else if (s->advancing || s->status)
    u->in_record = false;

  /* A file of records ends with the one that was written last. */
  bool wrote_last = u->access == SEQUENTIAL || (u->access == STREAM && u->formatted && s->advancing);
  if (s->verb == WRITE && wrote_last && !u->ends_here && !wrun_io_truncate(u))
    wrun_io_fail_with_errno(s);
}

void wrun_io_end_transfer(struct statement *s) {
  if (ready_for_item(s) && s->style == EDITED)
    wrun_io_end_format(s);
  if (s->stage != TRANSFERRING)
    return;
  if (s->parent) {
    if (s->verb == READ && s->style == LIST_DIRECTED)
      wrun_io_end_child_list(s);
    s->parent->transferred += s->transferred;
  } else if (s->has_number) {
    end_external(s);
  } else {
    end_internal(s);
  }
}

size_t IO(GetSize)(struct statement *s) {
  wrun_io_finish(s);
  return s->transferred;
}

/* The transfer is already done, so every one can have the same identifier. */
int IO(GetAsynchronousId)(struct statement *s) {
  wrun_io_finish(s);
  return 1;
}
