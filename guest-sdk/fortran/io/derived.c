/* Items of derived types: by their components, or by the program's own procedures (defined input and output). */
#include "io.h"

/* flang lists here the procedures that generic interfaces, not bindings, give a statement. */
struct defined_io_table {
  size_t count;
  const struct defined_io_entry *entries;
  bool complete; /* if so, the generic interfaces that a type's own tables name are out of scope */
};

struct defined_io_entry {
  const struct derived_type *type;
  procedure code; /* null hides the procedure of an outer scope */
  int which;      /* counted from SPECIAL_READ_FORMATTED */
  uint8_t flags;
};

enum { ENTRY_POLYMORPHIC = 1, ENTRY_INTEGER8 = 2 };

struct defined_io {
  procedure code;
  bool polymorphic; /* the object is passed by descriptor */
  bool integer8;    /* default integers have kind 8 */
};

typedef void formatted_procedure(void *object, const void *unit, const char *iotype, const struct descriptor *v_list,
                                 void *iostat, char *iomsg, size_t iotype_length, size_t iomsg_length);
typedef void unformatted_procedure(void *object, const void *unit, void *iostat, char *iomsg, size_t iomsg_length);

/* Finds the entry for a type, or a polymorphic one for its nearest ancestor. */
static const struct defined_io_entry *find_entry(const struct defined_io_table *table, const struct derived_type *type,
                                                 enum special which) {
  for (const struct derived_type *t = type; table && t; t = parent_of(t)) {
    for (size_t i = 0; i < table->count; i++) {
      const struct defined_io_entry *entry = &table->entries[i];
      bool applies = entry->type == t && (t == type || entry->flags & ENTRY_POLYMORPHIC);
      if (applies && entry->which == (int)which - SPECIAL_READ_FORMATTED)
        return entry;
    }
  }
  return NULL;
}

static struct defined_io find_procedure(const struct statement *s, const struct derived_type *type) {
  enum special which = s->verb == READ ? SPECIAL_READ_FORMATTED : SPECIAL_WRITE_FORMATTED;
  if (s->style == UNFORMATTED)
    which++;
  const struct defined_io_entry *entry = find_entry(s->defined_io, type, which);
  if (entry)
    return (struct defined_io){entry->code, entry->flags & ENTRY_POLYMORPHIC, entry->flags & ENTRY_INTEGER8};
  const struct special_binding *special = find_special(type, which);
  if (!special || (!special->binding && s->defined_io && s->defined_io->complete))
    return (struct defined_io){0};
  return (struct defined_io){special_code(special, type), special->descriptor_arguments & 1, special->flag};
}

bool wrun_io_has_defined_io(const struct statement *s, const struct derived_type *type) {
  return s->verb != INQUIRE_LENGTH && find_procedure(s, type).code;
}

/* What a formatted procedure is told about its parent's edit descriptor. */
struct edit_arguments {
  struct buffer iotype;
  struct buffer values;
  union descriptor_storage v_list;
};

static void describe_edit(struct edit_arguments *a, const struct statement *s, const struct edit *e, size_t integer_size) {
  const char *iotype = e ? "DT" : s->style == NAMELIST ? "NAMELIST" : "LISTDIRECTED";
  size_t count = e ? e->value_count : 0;
  append(&a->iotype, iotype, strlen(iotype));
  char *values = extend(&a->values, count * integer_size);
  if (e) {
    const char *constants = s->walk.format->constants.data;
    append(&a->iotype, constants + e->text, e->length);
    for (size_t i = 0; i < count; i++)
      store_integer(values + i * integer_size, integer_size, ((const int *)(constants + e->values))[i]);
  }
  struct descriptor *d = &a->v_list.descriptor;
  *d = (struct descriptor){values, integer_size, DESCRIPTOR_VERSION, .rank = 1};
  d->type = wrun_f_type_code(CATEGORY_INTEGER, integer_size);
  d->dim[0] = (struct dimension){1, count, integer_size};
}

/* `e` is the DT descriptor, if the statement has a format. */
void wrun_io_call_defined_io(struct statement *s, const struct derived_type *type, char *object, const struct edit *e) {
  struct defined_io found = find_procedure(s, type);
  size_t integer_size = found.integer8 ? 8 : 4;
  union descriptor_storage storage;
  storage.descriptor = (struct descriptor){object, type->size, DESCRIPTOR_VERSION, .type = TYPE_DERIVED, .flags = HAS_ADDENDUM};
  *addendum_of(&storage.descriptor) = (struct addendum){.type = type};
  void *argument = found.polymorphic ? (void *)&storage : object;

  /* The low half of each comes first, so these serve as integers of either kind. */
  int64_t unit = s->unit->number;
  int64_t iostat = 0;
  char iomsg[256];
  memset(iomsg, ' ', sizeof iomsg);
  s->in_defined_io = true;
  if (s->style == UNFORMATTED) {
    ((unformatted_procedure *)found.code)(argument, &unit, &iostat, iomsg, sizeof iomsg);
  } else {
    struct edit_arguments a = {0};
    describe_edit(&a, s, e, integer_size);
    ((formatted_procedure *)found.code)(argument, &unit, a.iotype.data, &a.v_list.descriptor, &iostat, iomsg,
                                        a.iotype.length, sizeof iomsg);
    free(a.iotype.data);
    free(a.values.data);
  }
  s->in_defined_io = false;
  if ((int)iostat == 0)
    return;
  int length = sizeof iomsg;
  while (length > 0 && iomsg[length - 1] == ' ')
    length--;
  if (length > 0)
    wrun_io_fail(s, iostat, "%.*s", length, iomsg);
  else
    wrun_io_fail(s, iostat, "The defined input or output of type %.*s gave iostat %d", (int)type->name.length,
                 type->name.text, (int)iostat);
}

/* Describes a component for transfer. Returns null after an error. */
const struct descriptor *wrun_io_component(struct statement *s, union descriptor_storage *storage,
                                           const struct component *component, char *object) {
  if (component->genre == COMPONENT_DATA)
    return wrun_f_describe_component(storage, component, object);
  wrun_io_fail(s, BAD_OPTION, "The pointer or allocatable component %.*s needs defined input or output",
               (int)component->name.length, component->name.text);
  return NULL;
}

/* Lets the program's procedure transfer an object. Returns false if a format asks for the components instead. */
static bool transfer_defined(struct statement *s, const struct derived_type *type, char *object) {
  const struct edit *e = NULL;
  if (s->style == EDITED) {
    e = wrun_io_peek_edit(s);
    if (!e || e->code != EDIT_DT)
      return false;
    wrun_io_next_edit(s);
  } else if (s->style != UNFORMATTED && s->verb == WRITE) {
    wrun_io_fill(s, ' ', 1);
    s->list.after_string = false;
  } else if (s->style != UNFORMATTED) {
    if (!wrun_io_find_value(s, CATEGORY_DERIVED))
      return true;
    s->list.after_value = true;
  }
  s->item_count++;
  if (!s->status)
    wrun_io_call_defined_io(s, type, object, e);
  return true;
}

void wrun_io_transfer_derived(struct statement *s, const struct derived_type *type, char *object) {
  if (wrun_io_has_defined_io(s, type) && transfer_defined(s, type, object))
    return;
  for (int64_t i = 0; i < type->components.count && !s->status; i++) {
    union descriptor_storage storage;
    const struct descriptor *component = wrun_io_component(s, &storage, &type->components.entries[i], object);
    if (component)
      wrun_io_transfer(s, component);
  }
}

bool IO(OutputDerivedType)(struct statement *s, const struct descriptor *object, const struct defined_io_table *table) {
  s->defined_io = table;
  return wrun_io_transfer(s, object);
}

bool IO(InputDerivedType)(struct statement *s, const struct descriptor *object, const struct defined_io_table *table) {
  return IO(OutputDerivedType)(s, object, table);
}
