/* Namelist input and output, from LFortran's description of a group. */
#include <ctype.h>
#include <strings.h>

#include "io.h"

struct member {
  const char *name;
  int type, rank;
  int64_t length; /* of a string */
  char *data;
  const int64_t *extents;
};

struct group {
  const char *name;
  int count;
  const struct member *members;
};

static struct item element(const struct member *m, int64_t index) {
  static const struct item types[] = {{INTEGER, 1, 0}, {INTEGER, 2, 0}, {INTEGER, 4, 0}, {INTEGER, 8, 0}, {REAL, 4, 0},
                                      {REAL, 8, 0},    {LOGICAL, 1, 0}, {LOGICAL, 2, 0}, {LOGICAL, 4, 0}, {LOGICAL, 8, 0},
                                      {COMPLEX, 8, 0}, {COMPLEX, 16, 0}, {CHARACTER, 0, 0}};
  struct item item = types[m->type];
  if (item.type == CHARACTER) item.size = m->length;
  item.data = m->data + index * item.size;
  return item;
}

static int64_t elements(const struct member *m) {
  int64_t count = 1;
  for (int d = 0; d < m->rank; d++) count *= m->extents[d];
  return count;
}

static void put_name(struct statement *s, char before, const char *name) {
  *wrun_f_field(s, 1) = before;
  for (; *name; name++) *wrun_f_field(s, 1) = toupper(*name);
}

static void write_member(struct statement *s, const struct member *m) {
  struct text *value = &s->list.value;
  put_name(s, ' ', m->name);
  wrun_f_put(s, "=", 1);
  for (int64_t i = 0, repeats; i < elements(m); i += repeats) {
    struct item item = element(m, i);
    for (repeats = 1; i + repeats < elements(m) && !memcmp(item.data, element(m, i + repeats).data, item.size);) repeats++;
    char count[24];
    if (repeats > 1) wrun_f_put(s, count, sprintf(count, " %lld*", repeats));
    value->length = 0;
    wrun_f_list_value(value, s->modes, item);
    int blanks = repeats > 1 || item.type == INTEGER ? strspn(value->data, " ") : 0;
    wrun_f_put(s, value->data + blanks, value->length - blanks);
    wrun_f_field(s, blanks);
    wrun_f_put(s, s->modes.decimal == 'c' ? ";" : ",", 1);
  }
}

/* A string has only one record. */
static void new_line(struct statement *s) {
  if (s->unit->file || s->lines.length > (int)sizeof(struct string)) wrun_f_next_record(s);
}

static void write_group(struct statement *s, const struct group *g) {
  if (s->modes.delim == 'n') s->modes.delim = 'q';
  put_name(s, '&', g->name);
  for (int i = 0; i < g->count; i++) {
    new_line(s);
    write_member(s, &g->members[i]);
  }
  new_line(s);
  wrun_f_put(s, " /", 2);
}

/* Passes over the name if it comes next. */
static bool accept_name(struct unit *u, const char *name) {
  const char *at = u->record.data + u->position;
  size_t length = strlen(name);
  if (strncasecmp(at, name, length) || isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '%') return false;
  u->position += length;
  return true;
}

/* Returns a member's lower bounds, each followed by a comma, or null if they are not fixed. */
static char *lower_bounds(struct statement *s, const struct member *m) {
  const struct specifier *all = wrun_f_specifier(s, "bounds");
  size_t length = strlen(m->name);
  for (char *at = all ? all->text.data : ""; (at = strchr(at, ' ')); at++)
    if (!strncmp(at + 1, m->name, length) && at[1 + length] == '=') return at + 2 + length;
  return NULL;
}

/* Reads (i,j) or (i:k,j), and narrows the elements to those. */
static bool read_subscripts(struct statement *s, const struct member *m, int64_t *first, int64_t *end) {
  struct unit *u = s->unit;
  char *at = u->record.data + u->position, *bounds = lower_bounds(s, m);
  if (!bounds) return false;
  int64_t stride = 1, count = 0;
  for (int d = 0; d < m->rank; stride *= m->extents[d++], bounds++) {
    char *start = at + 1;
    int64_t lower = strtol(bounds, &bounds, 10), upper = lower + m->extents[d] - 1, low = strtol(start, &at, 10);
    if (at == start) low = lower;
    int64_t high = low;
    at += strspn(at, " ");
    if (*at == ':' && d == 0) {
      high = strtol(start = at + 1, &at, 10);
      if (at == start) high = upper;
      count = high - low + 1;
      at += strspn(at, " ");
    }
    if (low < lower || high < low || high > upper || *at != (d + 1 < m->rank ? ',' : ')')) return false;
    *first += (low - lower) * stride;
  }
  if (count) *end = *first + count;
  u->position = at + 1 - u->record.data;
  return true;
}

static bool read_member(struct statement *s, const struct group *g) {
  struct unit *u = s->unit;
  const char *text = u->record.data + u->position;
  const struct member *m = g->members;
  while (m < g->members + g->count && !accept_name(u, m->name)) m++;
  if (m == g->members + g->count) return wrun_f_fail(s, BAD_VALUE, "Cannot match namelist object name %.*s", (int)strcspn(text, " =(,"), text);
  int64_t index = 0, end = elements(m);
  if (wrun_f_skip_blanks(s) == '(' && !read_subscripts(s, m, &index, &end))
    return wrun_f_fail(s, BAD_VALUE, "Bad or unsupported subscripts for namelist object %s", m->name);
  if (wrun_f_skip_blanks(s) != '=') return wrun_f_fail(s, BAD_VALUE, "Equal sign must follow namelist object name %s", m->name);
  u->position++;
  s->list.stopped = s->list.after_value = false;
  while (index < end && wrun_f_read_listed(s, element(m, index))) index++;
  return s->list.repeats == 0 || wrun_f_fail(s, BAD_VALUE, "Repeat count too large for namelist object %s", m->name);
}

static void read_group(struct statement *s, const struct group *g) {
  struct unit *u = s->unit;
  s->list.in_namelist = true;
  for (bool found = false; !found;) {
    int c = wrun_f_skip_blanks(s);
    if (c == EOF) return;
    u->position++;
    found = (c == '&' || c == '$') && accept_name(u, g->name);
  }
  while (!s->status) {
    int c = wrun_f_skip_blanks(s);
    if (c == EOF || c == '/' || c == '&' || c == '$') return;
    if (c == ',' || c == ';')
      u->position++;
    else
      read_member(s, g);
  }
}

/* Takes the place of LFortran's namelist write, and serves both directions. */
void wrun_f_namelist(int unit, int *status, const struct group *g) {
  (void)unit, (void)status;
  struct statement *s = wrun_f_statement;
  if (!s->status) s->action == READ ? read_group(s, g) : write_group(s, g);
}
