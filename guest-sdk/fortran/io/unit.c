/* The table of connected units. */
#include <sys/stat.h>

#include "io.h"

/* The unit that was used last comes first. */
static struct unit *units;

struct unit *wrun_io_add_unit(int number, FILE *file, const char *name) {
  struct unit *u = wrun_io_allocate(sizeof *u);
  u->next = units;
  u->number = number;
  u->file = file;
  u->name = name ? wrun_io_trimmed_copy(name, strlen(name)) : NULL;
  u->access = SEQUENTIAL;
  u->action = ACTION_READWRITE;
  u->formatted = true;
  u->record_length = DEFAULT_RECORD_LENGTH;
  u->next_record = 1;
  units = u;
  return u;
}

void wrun_io_remove_unit(struct unit *u) {
  struct unit **link = &units;
  while (*link != u)
    link = &(*link)->next;
  *link = u->next;
  free(u->name);
  free(u->record.data);
  free(u);
}

/* Ends a record that nonadvancing output left open. */
void wrun_io_end_line(struct unit *u) {
  if (!u->writing || !u->in_record)
    return;
  if (u->access == SEQUENTIAL && !u->standard)
    fputc('\n', u->file);
  u->in_record = false;
}

static void end_lines(void) {
  for (struct unit *u = units; u; u = u->next)
    wrun_io_end_line(u);
}

static void add_standard_unit(int number, FILE *file, const char *name) {
  struct unit *u = wrun_io_add_unit(number, file, name);
  u->standard = true;
  u->position_word = POSITION_ASIS;
  u->writing = file != stdin;
  u->action = u->writing ? ACTION_WRITE : ACTION_READ;
}

static void preconnect(void) {
  static bool done;
  if (done)
    return;
  done = true;
  add_standard_unit(0, stderr, "stderr");
  add_standard_unit(5, stdin, "stdin");
  add_standard_unit(6, stdout, "stdout");
  atexit(end_lines);
}

struct unit *wrun_io_find_unit(int number) {
  preconnect();
  for (struct unit **link = &units; *link; link = &(*link)->next) {
    struct unit *u = *link;
    if (u->number != number)
      continue;
    *link = u->next;
    u->next = units;
    units = u;
    return u;
  }
  return NULL;
}

static bool is_same_file(const struct unit *u, const char *path, const struct stat *wanted) {
  if (u->standard || u->scratch)
    return false;
  struct stat about;
  if (wanted->st_ino == 0 || fstat(fileno(u->file), &about) != 0)
    return strcmp(u->name, path) == 0;
  return about.st_ino == wanted->st_ino && about.st_dev == wanted->st_dev;
}

struct unit *wrun_io_find_file(const char *path) {
  struct stat wanted;
  if (stat(path, &wanted) != 0)
    return NULL;
  for (struct unit *u = units; u; u = u->next) {
    if (is_same_file(u, path, &wanted))
      return u;
  }
  return NULL;
}
