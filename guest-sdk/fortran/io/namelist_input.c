/* Namelist input. Each designator is narrowed to a descriptor, which list-directed input then fills. */
#include <strings.h>

#include "namelist.h"

/* What a designator has selected so far. */
struct selection {
  char *base;
  size_t element_size;
  int type_code;
  const struct derived_type *type;
  int rank;
  struct dimension dim[MAX_RANK];
  int fresh_rank; /* the first dimensions belong to the last name, and may still get subscripts */
  bool substring;

  /* If the designator ends with one element of an array, more values go on to fill that array, as with gfortran. */
  int64_t element; /* its index in array element order, or -1 */
  int64_t step;    /* how many elements the next subscript steps over */
  union descriptor_storage array;
};

static bool is_name_character(int c) { return is_letter(c) || is_digit(c) || c == '_'; }

static size_t name_length(const struct unit *u) {
  size_t length = 0;
  while (is_name_character(peek_at(u, length)))
    length++;
  return length;
}

/* Passes over the name if it comes next. */
static bool accept_name(struct unit *u, const char *name, size_t length) {
  if (name_length(u) != length || strncasecmp(u->record.data + u->position, name, length) != 0)
    return false;
  u->position += length;
  return true;
}

static size_t after_blanks(const struct unit *u, size_t offset) {
  while (is_blank(peek_at(u, offset)))
    offset++;
  return offset;
}

static bool accept(struct unit *u, char c) {
  size_t offset = after_blanks(u, 0);
  if (peek_at(u, offset) != c)
    return false;
  u->position += offset + 1;
  return true;
}

/* Whether the next thing is a designator or the group's end, and not a value for an item of this category. */
bool wrun_io_at_namelist_name(const struct statement *s, enum category category) {
  const struct unit *u = s->unit;
  int first = upper_case(peek_at(u, 0));
  if (!is_letter(first))
    return first == '&' || first == '$';
  size_t length = name_length(u);
  size_t offset = after_blanks(u, length);
  bool ends_record = peek_at(u, offset) == EOF;
  while (peek_at(u, offset) == '(') {
    while (peek_at(u, offset) != ')' && peek_at(u, offset) != EOF)
      offset++;
    offset = after_blanks(u, offset + 1);
  }
  if (peek_at(u, offset) == '=' || peek_at(u, offset) == '%')
    return true;
  if (category == CATEGORY_CHARACTER)
    return true;

  /* The equal sign may be on a later line. Only T and F are then taken for values, whatever the names are. */
  if (!ends_record || (category == CATEGORY_LOGICAL && length == 1 && (first == 'T' || first == 'F')))
    return false;
  for (size_t i = 0; i < s->list.group->count; i++) {
    const char *name = s->list.group->objects[i].name;
    if (strlen(name) == length && strncasecmp(u->record.data + u->position, name, length) == 0)
      return true;
  }
  return false;
}

static bool cannot_match(struct statement *s, const char *prefix) {
  const struct unit *u = s->unit;
  char name[80];
  size_t length = 0;
  for (int c = peek_at(u, 0); c != EOF && !strchr(" \t=(%,/", c) && length < sizeof name; c = peek_at(u, length)) {
    name[length] = is_letter(c) ? lower_case(c) : c;
    length++;
  }
  return wrun_io_fail(s, BAD_VALUE, "Cannot match namelist object name %s%.*s", prefix, (int)length, name);
}

static bool bad_qualifier(struct statement *s, const char *problem) {
  return wrun_io_fail(s, BAD_VALUE, "%s for namelist variable %s", problem, s->list.object_name);
}

/* Leaves the value alone if no number comes next. */
static bool accept_number(struct unit *u, int64_t *value) {
  size_t start = after_blanks(u, 0);
  size_t digits = start + (peek_at(u, start) == '-' || peek_at(u, start) == '+');
  size_t end = digits;
  while (is_digit(peek_at(u, end)))
    end++;
  struct item item = {CATEGORY_INTEGER, 8, 8, (char *)value};
  if (end == digits || wrun_io_to_integer(&item, u->record.data + u->position, end, 10, false) != CONVERTED)
    return false;
  u->position += end;
  return true;
}

/* Reads a subscript or a triplet, and narrows a dimension to it. A subscript leaves an extent of -1. */
static bool read_subscript(struct statement *s, struct selection *to, int index) {
  struct unit *u = s->unit;
  struct dimension *dim = &to->dim[index];
  int64_t upper = dim->lower + dim->extent - 1;
  int64_t first = dim->lower;
  int64_t last = upper;
  int64_t step = 1;
  bool has_first = accept_number(u, &first);
  bool triplet = accept(u, ':');
  if (!triplet && !has_first)
    return bad_qualifier(s, "Bad character in index");
  if (triplet)
    accept_number(u, &last);
  else
    last = first;
  if (triplet && accept(u, ':') && (!accept_number(u, &step) || step == 0))
    return bad_qualifier(s, "Bad index triplet");
  if (first < dim->lower || first > upper || last < dim->lower || last > upper)
    return wrun_io_fail(s, BAD_VALUE, "Index %d out of range for namelist variable %s", index + 1, s->list.object_name);
  if (step > 0 ? last < first : last > first)
    return wrun_io_fail(s, BAD_VALUE, "Bad range in index %d for namelist variable %s", index + 1, s->list.object_name);
  to->base += (first - dim->lower) * dim->stride;
  to->element += (first - dim->lower) * to->step;
  to->step *= dim->extent;
  dim->extent = triplet ? (last - first) / step + 1 : -1;
  if (dim->extent > 1)
    dim->stride *= step;
  return true;
}

static struct descriptor *describe(union descriptor_storage *storage, const struct selection *from) {
  struct descriptor *d = &storage->descriptor;
  *d = (struct descriptor){from->base, from->element_size, .rank = from->rank, .type = from->type_code, .flags = HAS_ADDENDUM};
  memcpy(d->dim, from->dim, from->rank * sizeof *from->dim);
  addendum_of(d)->type = from->type;
  return d;
}

static bool read_subscripts(struct statement *s, struct selection *to) {
  describe(&to->array, to);
  to->element = 0;
  to->step = 1;
  for (int i = 0; i < to->fresh_rank; i++) {
    if (!read_subscript(s, to, i))
      return false;
    bool last = i + 1 == to->fresh_rank;
    if (last ? !accept(s->unit, ')') : !accept(s->unit, ',') && !accept(s->unit, ';'))
      return bad_qualifier(s, "Bad number of index fields");
  }
  int rank = 0;
  for (int i = 0; i < to->rank; i++) {
    to->dim[rank] = to->dim[i];
    rank += to->dim[i].extent >= 0;
  }
  to->rank = rank;
  to->fresh_rank = 0;
  if (rank > 0)
    to->element = -1;
  return true;
}

static bool read_substring(struct statement *s, struct selection *to) {
  struct descriptor type = {.element_size = to->element_size, .type = to->type_code};
  if (category_of(&type) != CATEGORY_CHARACTER || to->substring)
    return wrun_io_fail(s, BAD_VALUE, "Qualifier for a scalar or non-character namelist object %s", s->list.object_name);
  int kind = kind_of(&type);
  int64_t length = to->element_size / kind;
  int64_t first = 1;
  int64_t last = length;
  accept_number(s->unit, &first);
  if (!accept(s->unit, ':'))
    return bad_qualifier(s, "Missing colon in substring qualifier");
  accept_number(s->unit, &last);
  if (!accept(s->unit, ')'))
    return bad_qualifier(s, "Bad substring qualifier");
  if (first < 1 || last > length || last < first)
    return bad_qualifier(s, "Substring out of range");
  to->base += (first - 1) * kind;
  to->element_size = (last - first + 1) * kind;
  to->substring = true;
  to->element = -1;
  return true;
}

/* Selects an object, or a component of each element that is already selected. */
static bool select_part(struct statement *s, struct selection *to, const struct descriptor *part) {
  if (to->rank + part->rank > MAX_RANK)
    return bad_qualifier(s, "Too many dimensions");
  memmove(to->dim + part->rank, to->dim, to->rank * sizeof *to->dim);
  memcpy(to->dim, part->dim, part->rank * sizeof *to->dim);
  to->base = part->base;
  to->element_size = part->element_size;
  to->type_code = part->type;
  to->type = category_of(part) == CATEGORY_DERIVED ? derived_type_of(part) : NULL;
  to->rank += part->rank;
  to->fresh_rank = part->rank;
  to->element = -1;
  return true;
}

/* An ancestor's components lie at the same offsets in the types that extend it. */
static bool read_component(struct statement *s, struct selection *to) {
  if (!to->type)
    return wrun_io_fail(s, BAD_VALUE, "Attempt to get derived component for %s", s->list.object_name);
  s->unit->position += after_blanks(s->unit, 0);
  for (const struct derived_type *type = to->type; type; type = parent_of(type)) {
    for (int64_t i = 0; i < type->components.count; i++) {
      const struct component *component = &type->components.entries[i];
      if (!accept_name(s->unit, component->name.text, component->name.length))
        continue;
      union descriptor_storage storage;
      const struct descriptor *part = wrun_io_component(s, &storage, component, to->base);
      return part && select_part(s, to, part);
    }
  }
  return cannot_match(s, "%");
}

static bool read_designator(struct statement *s, struct selection *to) {
  const struct namelist_object *object = s->list.group->objects;
  const struct namelist_object *end = object + s->list.group->count;
  while (object < end && !accept_name(s->unit, object->name, strlen(object->name)))
    object++;
  if (object == end)
    return cannot_match(s, "");
  s->list.object_name = object->name;
  bool good = check_allocated(s, object) && select_part(s, to, object->descriptor);
  while (good) {
    if (accept(s->unit, '('))
      good = to->fresh_rank > 0 ? read_subscripts(s, to) : read_substring(s, to);
    else if (accept(s->unit, '%'))
      good = read_component(s, to);
    else
      break;
  }
  return good;
}

/* Fills an array from its selected element on, while values come. */
static void read_elements(struct statement *s, struct selection *to) {
  const struct descriptor *array = &to->array.descriptor;
  struct cursor c;
  cursor_start(&c, array);
  int64_t rest = to->element;
  for (int i = 0; i < array->rank; i++) {
    c.index[i] = rest % array->dim[i].extent;
    rest /= array->dim[i].extent;
  }
  c.element = to->base;
  union descriptor_storage storage;
  struct descriptor *element = describe(&storage, to);
  for (int64_t left = element_count(array) - to->element; left > 0 && !s->list.stopped && !s->status; left--) {
    element->base = c.element;
    wrun_io_transfer(s, element);
    cursor_advance(&c);
  }
}

static void read_assignment(struct statement *s) {
  struct list *list = &s->list;
  struct selection to;
  to.rank = 0;
  to.substring = false;
  if (!read_designator(s, &to))
    return;
  if (wrun_io_skip_blanks(s) != '=') {
    wrun_io_fail(s, BAD_VALUE, "Equal sign must follow namelist object name %s", list->object_name);
    return;
  }
  s->unit->position++;
  list->stopped = false;
  list->after_value = false;
  list->repeats = 0;
  union descriptor_storage storage;
  if (to.element >= 0)
    read_elements(s, &to);
  else
    wrun_io_transfer(s, describe(&storage, &to));
  if (list->repeats > 0)
    wrun_io_fail(s, BAD_VALUE, "Repeat count too large for namelist object %s", list->object_name);
}

/* Passes over everything up to the group's name. */
static bool find_group(struct statement *s, const char *name) {
  for (;;) {
    int c = wrun_io_skip_blanks(s);
    if (c == EOF)
      return false;
    s->unit->position++;
    if ((c == '&' || c == '$') && accept_name(s->unit, name, strlen(name)) && peek_at(s->unit, 0) != '-')
      return true;
  }
}

/* Old programs end a group with &end, $end or a lone $. */
static void read_old_ending(struct statement *s) {
  struct unit *u = s->unit;
  u->position++;
  if (!accept_name(u, "end", 3) && name_length(u) > 0)
    wrun_io_fail(s, BAD_VALUE, "namelist not terminated with / or &end");
}

bool IO(InputNamelist)(struct statement *s, const struct namelist_group *group) {
  s->list.group = group;
  if (!begin_namelist(s, group) || !find_group(s, group->name))
    return false;
  while (!s->status) {
    int c = wrun_io_skip_blanks(s);
    if (c == '/') {
      s->unit->position++;
      break;
    }
    if (c == '&' || c == '$') {
      read_old_ending(s);
      break;
    }
    if (c == ',' || c == ';')
      s->unit->position++;
    else if (c != EOF)
      read_assignment(s);
  }
  return s->status == 0;
}
