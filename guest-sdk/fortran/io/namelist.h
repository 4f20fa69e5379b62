/* A namelist group, as flang describes it. Names are in lower case. */
#pragma once
#include "io.h"

struct namelist_object {
  const char *name;
  const struct descriptor *descriptor;
};

struct namelist_group {
  const char *name;
  size_t count;
  const struct namelist_object *objects;
  const struct defined_io_table *defined_io;
};

/* A namelist statement begins as a list-directed one. Returns false after an error. */
static inline bool begin_namelist(struct statement *s, const struct namelist_group *group) {
  s->style = NAMELIST;
  s->defined_io = group->defined_io;
  return ready_for_item(s);
}

static inline bool check_allocated(struct statement *s, const struct namelist_object *object) {
  const struct descriptor *d = object->descriptor;
  if (d->base || d->attribute == ATTRIBUTE_OTHER)
    return true;
  return wrun_io_fail(s, BAD_OPTION, "Namelist object %s is not allocated or associated", object->name);
}
