/* Formatted records. Each is put together or taken apart in memory, since tabs move both ways in it. */
#include "io.h"

bool wrun_io_end_of_record(struct statement *s) { return wrun_io_fail(s, END_OF_RECORD, "End of record"); }

/* Reports why a read got nothing. */
bool wrun_io_end_of_file(struct statement *s) {
  struct unit *u = s->unit;
  u->in_record = false;
  if (u->file) {
    bool failed = ferror(u->file);
    /* The file may grow, and be read again. */
    clearerr(u->file);
    if (failed)
      return wrun_io_fail_with_errno(s);
  }
  if (u->access == DIRECT)
    return wrun_io_fail(s, BAD_OPTION, "Non-existing record number");
  u->past_end = u->access == SEQUENTIAL;
  return wrun_io_fail(s, END_OF_FILE, "End of file");
}

static struct internal_file *internal_file_of(struct unit *u) { return (struct internal_file *)u; }

/* Makes the next element of an internal file the current record. */
bool wrun_io_next_line(struct statement *s) {
  struct unit *u = s->unit;
  struct internal_file *f = internal_file_of(u);
  if (f->lines_left == 0)
    return wrun_io_end_of_file(s);
  char *line = f->next_line.element;
  size_t length = u->record_length;
  cursor_advance(&f->next_line);
  f->lines_left--;
  u->in_record = true;
  u->position = 0;
  if (!u->wide_kind) {
    /* No field passes record_length, so this buffer is never asked to grow. */
    u->record = (struct buffer){line, u->writing ? 0 : length, SIZE_MAX};
    return true;
  }
  u->wide_line = line;
  u->record.length = 0;
  for (size_t i = 0; !u->writing && i < length; i++) {
    uint32_t code = load_integer(line + i * u->wide_kind, u->wide_kind);
    append_char(&u->record, code < 128 ? (char)code : WIDE_MARK);
  }
  return true;
}

static bool read_line(struct unit *u) {
  struct buffer *r = &u->record;
  ssize_t size = getline(&r->data, &r->room, u->file);
  if (size <= 0)
    return false;
  r->length = size;
  if (r->data[r->length - 1] == '\n')
    r->length--;
  else
    clearerr(u->file);
  if (r->length > 0 && r->data[r->length - 1] == '\r')
    r->length--;
  u->terminator = size - r->length;
  return true;
}

static bool read_direct_record(struct unit *u) {
  char *data = extend(&u->record, u->record_length);
  u->record.length = fread(data, 1, u->record_length, u->file);
  if (u->record.length == 0)
    return false;
  u->next_record++;
  u->at_next_record = (int64_t)u->record.length == u->record_length;
  return true;
}

bool wrun_io_read_record(struct statement *s) {
  static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
  struct unit *u = s->unit;
  u->record.length = 0;
  u->position = 0;
  bool found = u->access == DIRECT ? read_direct_record(u) : read_line(u);
  if (!found)
    return wrun_io_end_of_file(s);
  /* An editor may have put this mark before the first value. */
  if (s->style != EDITED && u->record.length >= 3 && memcmp(u->record.data, byte_order_mark, 3) == 0)
    u->position = 3;
  return true;
}

bool wrun_io_emit(struct statement *s, const void *data, size_t size) {
  return size == 0 || fwrite(data, 1, size, s->unit->file) == size || wrun_io_fail_with_errno(s);
}

static void pad_record(struct unit *u) { append_copies(&u->record, ' ', u->record_length - u->record.length); }

static void widen_record(struct unit *u) {
  for (size_t i = 0; i < u->record.length; i++) {
    if (u->record.data[i] != WIDE_MARK)
      store_integer(u->wide_line + i * u->wide_kind, u->wide_kind, (unsigned char)u->record.data[i]);
  }
}

bool wrun_io_write_record(struct statement *s) {
  struct unit *u = s->unit;
  if (!u->file) {
    pad_record(u);
    if (u->wide_kind)
      widen_record(u);
    return true;
  }
  if (u->access == DIRECT) {
    pad_record(u);
    u->next_record++;
  } else {
    append_char(&u->record, '\n');
  }
  bool written = wrun_io_emit(s, u->record.data, u->record.length);
  u->at_next_record = written;
  u->record.length = 0;
  u->position = 0;
  u->emitted = 0;
  return written;
}

/* Passes on what nonadvancing output has written, so that it is not lost if the rank is stopped.
 * No later statement can tab back into it. */
void wrun_io_write_partial_record(struct statement *s) {
  struct unit *u = s->unit;
  if (!s->status)
    wrun_io_field(s, 0);
  /* After a tab to the left, the next statement may still overwrite the rest. */
  size_t done = u->position < u->record.length ? u->position : u->record.length;
  wrun_io_emit(s, u->record.data, done);
  u->emitted += done;
  u->record.length -= done;
  move_bytes(u->record.data, u->record.data + done, u->record.length);
  u->position = 0;
}

bool wrun_io_next_record(struct statement *s) {
  for (struct statement *each = s; each; each = each->parent)
    each->left_limit = 0;
  if (s->verb == WRITE && !wrun_io_write_record(s))
    return false;
  if (!s->unit->file)
    return wrun_io_next_line(s);
  return s->verb == WRITE || wrun_io_read_record(s);
}

/* Returns the next characters of the record being written, or null after an error.
 * What a tab has skipped becomes blanks. */
char *wrun_io_field(struct statement *s, size_t width) {
  struct unit *u = s->unit;
  struct buffer *r = &u->record;
  size_t start = u->position;
  size_t end = start + width;
  if (s->status)
    return NULL;
  if (u->emitted + end > (uint64_t)u->record_length) {
    wrun_io_end_of_record(s);
    return NULL;
  }
  if (start > r->length)
    append_copies(r, ' ', start - r->length);
  if (end > r->length)
    extend(r, end - r->length);
  u->position = end;
  return r->data + start;
}

void wrun_io_put(struct statement *s, const char *text, size_t length) {
  char *field = length > 0 ? wrun_io_field(s, length) : NULL;
  if (field)
    move_bytes(field, text, length);
}

void wrun_io_fill(struct statement *s, char c, size_t count) {
  char *field = count > 0 ? wrun_io_field(s, count) : NULL;
  if (field)
    fill_bytes(field, c, count);
}
