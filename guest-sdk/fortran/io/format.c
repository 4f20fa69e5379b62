/* Walks a format, doing what its control descriptors say, up to each data descriptor. */
#include "io.h"

/* Reports an error with the format under it, and a caret under that. */
bool wrun_io_fail_in_format(struct statement *s, size_t column, const char *message) {
  enum { LINE = 80 };
  const struct buffer *text = &s->walk.format->text;
  size_t first = column < LINE ? 0 : column - LINE / 2;
  int shown = text->length - first < LINE ? text->length - first : LINE;
  return wrun_io_fail(s, BAD_FORMAT, "%s\n%.*s\n%*s", message, shown, text->data + first, (int)(column - first + 1), "^");
}

bool wrun_io_check_format(struct statement *s) {
  const struct format *f = s->walk.format;
  return !f->error[0] || wrun_io_fail_in_format(s, f->error_column, f->error);
}

static const struct edit *edit_at(const struct format_walk *w, int index) {
  return (const struct edit *)w->format->edits.data + index;
}

static void close_group(struct statement *s, const struct edit *e) {
  struct format_walk *w = &s->walk;
  int *passes = &s->groups[w->depth - 1];
  if (*passes != UNLIMITED)
    (*passes)--;
  if (*passes == 0)
    w->depth--;
  else
    w->next = e->group + 1;
}

static void revert(struct statement *s) {
  struct format_walk *w = &s->walk;
  if (!w->took_item) {
    wrun_io_fail(s, BAD_FORMAT, "Insufficient data descriptors in format after reversion");
    return;
  }
  w->took_item = false;
  w->next = w->format->reversion;
  wrun_io_next_record(s);
}

static void tab_right(struct statement *s, size_t count) {
  struct unit *u = s->unit;
  if (u->utf8 && s->verb == READ && u->position < u->record.length) {
    size_t present = count;
    u->position += wrun_io_measure_utf8(u->record.data + u->position, u->record.length - u->position, &present);
    count -= present;
  }
  u->position += count;
}

static void tab_left(struct statement *s, size_t count) {
  size_t *position = &s->unit->position;
  *position = *position > s->left_limit + count ? *position - count : s->left_limit;
}

static void control(struct statement *s, const struct edit *e) {
  struct format_walk *w = &s->walk;
  switch (e->code) {
  case EDIT_OPEN_GROUP:
    s->groups[w->depth] = e->count;
    w->depth++;
    break;
  case EDIT_CLOSE_GROUP:
    close_group(s, e);
    break;
  case EDIT_END:
    revert(s);
    break;
  case EDIT_STRING:
    if (s->verb == WRITE)
      wrun_io_put_characters(s, w->format->constants.data + e->text, 1, e->length);
    else
      wrun_io_fail_in_format(s, e->column, "Constant string in input format");
    break;
  case EDIT_SLASH:
    for (int i = 0; i < e->count && !s->status; i++)
      wrun_io_next_record(s);
    break;
  case EDIT_DOLLAR:
    s->advancing = false;
    break;
  case EDIT_T:
    s->unit->position = s->left_limit + e->count - 1;
    break;
  case EDIT_TL:
    tab_left(s, e->count);
    break;
  case EDIT_TR:
    tab_right(s, e->count);
    break;
  case EDIT_P:
    s->modes.scale = e->count;
    break;
  case EDIT_MODE:
    wrun_io_set_mode(&s->modes, e->keyword, e->choice);
    break;
  default:
    break;
  }
}

/* Goes as far as the descriptor for the next item, and returns it, or null after an error. */
const struct edit *wrun_io_peek_edit(struct statement *s) {
  struct format_walk *w = &s->walk;
  while (!s->status) {
    const struct edit *e = edit_at(w, w->next);
    if (e->code <= EDIT_DT)
      return e;
    w->next++;
    control(s, e);
  }
  return NULL;
}

/* The same, and uses the descriptor up. */
const struct edit *wrun_io_next_edit(struct statement *s) {
  struct format_walk *w = &s->walk;
  const struct edit *e = wrun_io_peek_edit(s);
  if (!e)
    return NULL;
  w->took_item = true;
  w->used++;
  if (w->used == e->count) {
    w->used = 0;
    w->next++;
  }
  return e;
}

/* With no items left, a format goes on until it would need one. */
void wrun_io_end_format(struct statement *s) {
  struct format_walk *w = &s->walk;
  while (!s->status) {
    const struct edit *e = edit_at(w, w->next);
    if (e->code <= EDIT_DT || e->code == EDIT_COLON || e->code == EDIT_END)
      return;
    w->next++;
    control(s, e);
  }
}
