/* Records. Each is built or taken apart in memory. An unformatted sequential
 * one has its length in four bytes before it and after it. */
#include <errno.h>

#include "io.h"

/* Returns room for count more characters. */
char *wrun_f_extend(struct text *t, int count) {
  if (count >= t->room - t->length) {
    int64_t room = 2 * ((int64_t)t->length + count) + 32;
    if (room > INT32_MAX || !(t->data = realloc(t->data, room))) wrun_f_stop("no memory is left for a record of input or output");
    t->room = room;
  }
  t->length += count;
  t->data[t->length] = '\0';
  return t->data + t->length - count;
}

void wrun_f_append(struct text *t, const void *data, int count) { memcpy(wrun_f_extend(t, count), data, count); }

static bool end_of_file(struct statement *s) {
  struct unit *u = s->unit;
  if (u->file && ferror(u->file)) return wrun_f_fail(s, SYSTEM_ERROR, "Cannot read unit %d: %s", u->number, strerror(errno));
  if (u->access == DIRECT) return wrun_f_fail(s, CONFLICT, "Non-existing record number");
  u->past_end = true, u->in_record = false;
  return wrun_f_fail(s, END_OF_FILE, "End of file");
}

static const struct string *next_line(struct statement *s) {
  if (s->next_line * (int)sizeof(struct string) == s->lines.length) return end_of_file(s), NULL;
  return (struct string *)s->lines.data + s->next_line++;
}

static bool read_line(struct unit *u) {
  struct text *r = &u->record;
  size_t room = r->room;
  ssize_t length = getline(&r->data, &room, u->file);
  r->room = room;
  if (length <= 0) return false;
  if (r->data[length - 1] == '\n') length--;
  if (length > 0 && r->data[length - 1] == '\r') length--;
  r->data[r->length = length] = '\0';
  /* An editor may have put a byte order mark first. */
  if (!strncmp(r->data, "\xef\xbb\xbf", 3)) memmove(r->data, r->data + 3, (r->length -= 3) + 1);
  return true;
}

/* The length comes from the file, so memory grows only as the bytes arrive. */
static bool read_marked(struct statement *s) {
  enum { PIECE = 1 << 20 };
  struct unit *u = s->unit;
  int32_t length, again;
  if (!fread(&length, sizeof length, 1, u->file)) return end_of_file(s);
  bool whole = length >= 0;
  while (whole && u->record.length < length) {
    int piece = length - u->record.length < PIECE ? length - u->record.length : PIECE;
    whole = fread(wrun_f_extend(&u->record, piece), piece, 1, u->file);
  }
  if (whole && fread(&again, sizeof again, 1, u->file) && again == length) return true;
  return wrun_f_fail(s, SHORT_RECORD, "Unit %d does not hold unformatted sequential records", u->number);
}

static bool read_record(struct statement *s) {
  struct unit *u = s->unit;
  u->record.length = u->position = 0;
  if (!u->file) {
    const struct string *line = next_line(s);
    if (line) wrun_f_append(&u->record, line->data, line->length);
    return line;
  }
  if (u->access == DIRECT) {
    u->record.length = fread(wrun_f_extend(&u->record, u->record_length), 1, u->record_length, u->file);
    return u->record.length > 0 || end_of_file(s);
  }
  return u->formatted ? read_line(u) || end_of_file(s) : read_marked(s);
}

static void emit(struct statement *s, const void *data, int size) {
  if (size && !fwrite(data, size, 1, s->unit->file)) wrun_f_fail(s, SYSTEM_ERROR, "Cannot write to unit %d: %s", s->unit->number, strerror(errno));
}

static void write_record(struct statement *s) {
  struct unit *u = s->unit;
  struct text *r = &u->record;
  if (!u->file) {
    const struct string *line = next_line(s);
    if (line && r->length > line->length) wrun_f_fail(s, END_OF_RECORD, "End of record: the string is too short");
    if (line) wrun_f_set_string((struct item){CHARACTER, line->length, line->data}, r->data, r->length);
  } else if (u->access == DIRECT) {
    int missing = u->record_length - r->length;
    if (missing < 0) return (void)wrun_f_fail(s, SHORT_RECORD, "Write exceeds the length of a direct-access record");
    memset(wrun_f_extend(r, missing), u->formatted ? ' ' : 0, missing);
    emit(s, r->data, r->length);
  } else if (u->formatted) {
    wrun_f_append(r, "\n", 1);
    emit(s, r->data, r->length);
  } else {
    emit(s, &r->length, sizeof r->length);
    emit(s, r->data, r->length);
    emit(s, &r->length, sizeof r->length);
  }
  r->length = u->position = 0;
}

bool wrun_f_next_record(struct statement *s) {
  s->left_limit = 0;
  if (s->action == READ) return read_record(s);
  write_record(s);
  return !s->status;
}

/* Returns the next characters of the record being written. What was skipped becomes blanks. */
char *wrun_f_field(struct statement *s, int width) {
  struct unit *u = s->unit;
  int missing = u->position + width - u->record.length;
  if (missing > 0) memset(wrun_f_extend(&u->record, missing), ' ', missing);
  u->position += width;
  return u->record.data + u->position - width;
}

void wrun_f_put(struct statement *s, const char *text, int length) {
  if (length > 0) memcpy(wrun_f_field(s, length), text, length);
}

static bool has_records(const struct unit *u) { return u->formatted || u->access != STREAM; }

/* In a file a logical has four bytes, as with other compilers. */
void wrun_f_unformatted(struct statement *s, struct item item) {
  struct unit *u = s->unit;
  if (item.type == LOGICAL) {
    int32_t wide = *(char *)item.data & 1;
    wrun_f_unformatted(s, (struct item){INTEGER, sizeof wide, &wide});
    if (s->action == READ) *(bool *)item.data = wide;
  } else if (s->action == WRITE) {
    has_records(u) ? wrun_f_put(s, item.data, item.size) : emit(s, item.data, item.size);
  } else if (!has_records(u)) {
    if (item.size && !fread(item.data, item.size, 1, u->file)) end_of_file(s);
  } else if (item.size > u->record.length - u->position) {
    wrun_f_fail(s, SHORT_RECORD, "I/O past end of record on unformatted file");
  } else {
    memcpy(item.data, u->record.data + u->position, item.size);
    u->position += item.size;
  }
}

static bool position_file(struct statement *s) {
  struct unit *u = s->unit;
  const struct specifier *record = wrun_f_specifier(s, "rec"), *position = wrun_f_specifier(s, "pos");
  if (!(s->action == READ ? u->readable : u->writable))
    return wrun_f_fail(s, CONFLICT, "Unit %d is not open for %s", u->number, s->action == READ ? "reading" : "writing");
  if (u->formatted != (s->style != UNFORMATTED))
    return wrun_f_fail(s, CONFLICT, "Unit %d is open for %s data", u->number, u->formatted ? "formatted" : "unformatted");
  if ((record != NULL) != (u->access == DIRECT) || (position && u->access != STREAM))
    return wrun_f_fail(s, CONFLICT, "rec goes with direct access, and pos with stream access");
  wrun_f_turn(u, s->action == WRITE);
  u->past_end = false;
  if (!record && !position) return true;
  u->in_record = false;
  int64_t offset = record ? (record->number - 1) * u->record_length : position->number - 1;
  return (offset >= 0 && !fseeko(u->file, offset, SEEK_SET)) || wrun_f_fail(s, BAD_OPTION, "rec and pos must be positive");
}

void wrun_f_begin_transfer(struct statement *s) {
  const struct specifier *format = wrun_f_specifier(s, "fmt"), *number = wrun_f_specifier(s, "unit");
  s->style = format ? EDITED : wrun_f_specifier(s, "*") ? LIST_DIRECTED : wrun_f_specifier(s, "nml") ? NAMELIST : UNFORMATTED;
  if (!number) {
    s->internal = (struct unit){.formatted = true, .modes = DEFAULT_MODES};
    s->unit = &s->internal;
  } else if ((!s->unit && !(s->unit = wrun_f_connect(s, number->number))) || !position_file(s)) {
    s->unit = NULL;
    return;
  }
  struct unit *u = s->unit;
  s->advancing = wrun_f_choice(s, "advance", "no yes", true);
  s->modes = u->modes;
  wrun_f_take_modes(s, &s->modes);
  if (!u->in_record) u->record.length = u->position = 0;
  wrun_f_extend(&u->record, 0);
  if (s->action == READ && !u->in_record && has_records(u) && !read_record(s)) return;
  u->in_record = has_records(u);
  if (s->action == READ) s->left_limit = u->position;
  if (format) wrun_f_begin_format(s, format->text.data);
}

void wrun_f_end_transfer(struct statement *s) {
  struct unit *u = s->unit;
  if (!u || !has_records(u)) return;
  if (s->style == EDITED && !s->status) wrun_f_next_edit(s, false);
  if (s->action == WRITE && (s->advancing || !u->file)) {
    write_record(s);
  } else if (s->action == WRITE) {
    emit(s, u->record.data, u->record.length);
    u->position = u->position > u->record.length ? u->position - u->record.length : 0;
    u->record.length = 0;
    if (u->standard) fflush(u->file); /* it may be a prompt */
  }
  if (s->advancing || s->status) u->in_record = false;
}
