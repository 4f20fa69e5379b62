/* Namelist output. */
#include "namelist.h"

static void append_name(struct buffer *designator, const char *name, size_t length) {
  for (size_t i = 0; i < length; i++)
    append_char(designator, upper_case(name[i]));
}

static void append_subscripts(struct buffer *designator, const struct cursor *c) {
  for (int i = 0; i < c->array->rank; i++) {
    char text[32];
    long long subscript = c->array->dim[i].lower + c->index[i];
    append(designator, text, snprintf(text, sizeof text, "%c%lld", i == 0 ? '(' : ',', subscript));
  }
  if (c->array->rank > 0)
    append_char(designator, ')');
}

/* A scalar string has only one record, so there a blank stands for the new line. */
static void new_line(struct statement *s) {
  const struct unit *u = s->unit;
  if (u->file || ((const struct internal_file *)u)->lines.descriptor.rank > 0)
    wrun_io_next_record(s);
  else
    wrun_io_fill(s, ' ', 1);
}

static void begin_assignment(struct statement *s, const struct buffer *designator) {
  new_line(s);
  wrun_io_fill(s, ' ', 1);
  wrun_io_put(s, designator->data, designator->length);
  wrun_io_fill(s, '=', 1);
}

static void write_value(struct statement *s, const struct item *item, int64_t repeats) {
  char count[32];
  if (repeats > 1)
    wrun_io_put(s, count, snprintf(count, sizeof count, " %lld*", (long long)repeats));
  if (item->category == CATEGORY_CHARACTER) {
    wrun_io_write_delimited(s, item, s->modes.delim ? s->modes.delim : DELIM_QUOTE);
    if (s->modes.delim == DELIM_NONE)
      return;
  } else {
    struct buffer *value = &s->value;
    value->length = 0;
    wrun_io_list_value(value, &s->modes, item);
    /* An integer, and any value after a repeat count, has its leading blanks moved behind it. */
    size_t blanks = 0;
    while ((repeats > 1 || item->category == CATEGORY_INTEGER) && value->data[blanks] == ' ')
      blanks++;
    wrun_io_put(s, value->data + blanks, value->length - blanks);
    wrun_io_fill(s, ' ', blanks);
  }
  wrun_io_fill(s, value_separator(&s->modes), 1);
}

/* Equal neighbours share a repeat count. */
static void write_values(struct statement *s, const struct descriptor *object) {
  struct item item = wrun_io_first_item(s, object);
  struct cursor c;
  cursor_start(&c, object);
  for (int64_t left = element_count(object); left > 0 && !s->status;) {
    int64_t repeats = 0;
    item.data = c.element;
    do {
      repeats++;
      cursor_advance(&c);
    } while (repeats < left && memcmp(item.data, c.element, item.size) == 0);
    write_value(s, &item, repeats);
    left -= repeats;
  }
}

static void write_object(struct statement *s, struct buffer *designator, const struct descriptor *object);

static void write_components(struct statement *s, struct buffer *designator, const struct derived_type *type, char *object) {
  size_t length = designator->length;
  for (int64_t i = 0; i < type->components.count && !s->status; i++) {
    const struct component *component = &type->components.entries[i];
    union descriptor_storage storage;
    const struct descriptor *part = wrun_io_component(s, &storage, component, object);
    designator->length = length;
    append_char(designator, '%');
    append_name(designator, component->name.text, component->name.length);
    if (part)
      write_object(s, designator, part);
  }
}

static void write_object(struct statement *s, struct buffer *designator, const struct descriptor *object) {
  if (category_of(object) != CATEGORY_DERIVED) {
    begin_assignment(s, designator);
    write_values(s, object);
    return;
  }
  const struct derived_type *type = derived_type_of(object);
  bool defined = wrun_io_has_defined_io(s, type);
  size_t length = designator->length;
  struct cursor c;
  cursor_start(&c, object);
  if (defined)
    begin_assignment(s, designator);
  for (int64_t left = element_count(object); left > 0 && !s->status; left--) {
    if (defined) {
      wrun_io_call_defined_io(s, type, c.element, NULL);
    } else {
      designator->length = length;
      append_subscripts(designator, &c);
      write_components(s, designator, type, c.element);
    }
    cursor_advance(&c);
  }
}

bool IO(OutputNamelist)(struct statement *s, const struct namelist_group *group) {
  if (!begin_namelist(s, group))
    return false;
  struct buffer designator = {0};
  append_char(&designator, '&');
  append_name(&designator, group->name, strlen(group->name));
  wrun_io_put(s, designator.data, designator.length);
  for (size_t i = 0; i < group->count && !s->status; i++) {
    const struct namelist_object *object = &group->objects[i];
    designator.length = 0;
    append_name(&designator, object->name, strlen(object->name));
    if (check_allocated(s, object))
      write_object(s, &designator, object->descriptor);
  }
  free(designator.data);
  if (!s->status)
    new_line(s);
  wrun_io_put(s, " /", 2);
  return s->status == 0;
}
