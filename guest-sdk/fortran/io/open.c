/* The open and close statements. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io.h"

enum { FIRST_NEW_UNIT = -10 };

struct statement *IO(BeginOpenUnit)(int number, SOURCE) { return wrun_io_begin_on_unit(OPEN, number, file, line); }

struct statement *IO(BeginOpenNewUnit)(SOURCE) { return wrun_io_begin(OPEN, file, line); }

struct statement *IO(BeginClose)(int number, SOURCE) { return wrun_io_begin_on_unit(CLOSE, number, file, line); }

bool IO(GetNewUnit)(struct statement *s, void *variable, int kind) {
  wrun_io_finish(s);
  if (s->status)
    return false;
  store_integer(variable, kind, s->number);
  return true;
}

static void disconnect(struct statement *s, bool delete) {
  struct unit *u = s->unit;
  wrun_io_end_line(u);
  int failed = u->standard ? fflush(u->file) : fclose(u->file);
  if (!failed && delete && !u->scratch && !u->standard)
    failed = unlink(u->name);
  int error = errno;
  wrun_io_remove_unit(u);
  s->unit = NULL;
  if (failed)
    wrun_io_fail(s, error, "%s", strerror(error));
}

void wrun_io_close(struct statement *s) {
  if (!s->unit)
    return;
  if (s->unit->scratch && s->choices[CLOSE_STATUS] == STATUS_KEEP)
    wrun_io_fail(s, BAD_OPTION, "Can't KEEP a scratch file on CLOSE");
  disconnect(s, s->choices[CLOSE_STATUS] == STATUS_DELETE);
}

/* Returns a file descriptor, or -1. Without action=, takes the widest action that the file allows. */
static int open_descriptor(const char *path, int status, enum action *action) {
  int creation = O_CREAT;
  if (status == STATUS_OLD)
    creation = 0;
  else if (status == STATUS_NEW)
    creation |= O_EXCL;
  else if (status == STATUS_REPLACE)
    creation |= O_TRUNC;
  bool keeps_contents = !(creation & (O_EXCL | O_TRUNC));
  if (*action == ACTION_READ && keeps_contents)
    return open(path, O_RDONLY);

  /* The program may mean only to read. Then it must not be refused a write, for which the job would end as denied. */
  if (!*action && keeps_contents && access(path, W_OK) != 0 && (errno == EROFS || status == STATUS_OLD)) {
    *action = ACTION_READ;
    return open(path, O_RDONLY);
  }

  /* Even a unit that only writes must read to backspace. */
  int fd = open(path, O_RDWR | creation, 0666);
  if (fd >= 0 || *action == ACTION_READWRITE)
    return fd;
  int error = errno;
  if (!*action && keeps_contents) {
    fd = open(path, O_RDONLY);
    *action = fd >= 0 ? ACTION_READ : 0;
  }
  if (fd < 0 && error == EACCES && *action != ACTION_READ) {
    fd = open(path, O_WRONLY | creation, 0666);
    *action = ACTION_WRITE;
  }
  errno = error;
  return fd;
}

static struct unit *open_file(struct statement *s) {
  char default_name[32];
  snprintf(default_name, sizeof default_name, "fort.%d", s->number);
  const char *path = s->path ? s->path : default_name;
  enum action action = s->choices[ACTION];
  int fd = open_descriptor(path, s->choices[OPEN_STATUS], &action);
  struct stat about;
  FILE *file = NULL;
  if (fd >= 0 && fstat(fd, &about) == 0) {
    if (S_ISDIR(about.st_mode))
      errno = EISDIR;
    else
      file = fdopen(fd, action == ACTION_READ ? "r" : "r+");
  }
  if (!file) {
    int error = errno;
    if (fd >= 0)
      close(fd);
    wrun_io_fail(s, error, "Cannot open file '%s': %s", path, strerror(error));
    return NULL;
  }
  struct unit *u = wrun_io_add_unit(s->number, file, path);
  u->ends_here = about.st_size == 0;
  if (action)
    u->action = action;
  return u;
}

static struct unit *open_scratch(struct statement *s) {
  struct scratch *scratch;
  FILE *file = wrun_io_open_scratch(&scratch);
  if (!file) {
    wrun_io_fail_with_errno(s);
    return NULL;
  }
  struct unit *u = wrun_io_add_unit(s->number, file, NULL);
  u->scratch = scratch;
  if (s->choices[ACTION])
    u->action = s->choices[ACTION];
  return u;
}

/* -fconvert reaches the program as a default for this variable. */
static bool is_big_endian(int choice) {
  const char *option = getenv("FORT_CONVERT");
  if (!choice && option)
    choice = wrun_io_choice(CONVERT, option, strlen(option));
  return choice == CONVERT_BIG_ENDIAN || choice == CONVERT_SWAP;
}

static bool check_modes_apply(struct statement *s, bool formatted) {
  static const enum keyword modes[] = {DELIM, BLANK, PAD, DECIMAL, ENCODING, ROUND, SIGN};
  for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
    if (!formatted && s->choices[modes[i]])
      return wrun_io_fail(s, OPTION_CONFLICT, "%s parameter conflicts with UNFORMATTED form in OPEN statement",
                          wrun_io_keyword_name(modes[i]));
  }
  return true;
}

static bool check_new_connection(struct statement *s, enum access access, bool formatted) {
  bool scratch = s->choices[OPEN_STATUS] == STATUS_SCRATCH;
  if (access == DIRECT && s->choices[POSITION] > POSITION_ASIS)
    return wrun_io_fail(s, OPTION_CONFLICT, "ACCESS parameter conflicts with SEQUENTIAL access in OPEN statement");
  if (access == DIRECT && !s->has_recl)
    return wrun_io_fail(s, MISSING_OPTION, "Missing RECL parameter in OPEN statement");
  if (s->has_recl && s->recl <= 0)
    return wrun_io_fail(s, BAD_OPTION, "RECL parameter is non-positive in OPEN statement");
  if (scratch && s->path)
    return wrun_io_fail(s, BAD_OPTION, "FILE parameter must not be present in OPEN statement");
  if (!s->has_number && !scratch && !s->path)
    return wrun_io_fail(s, BAD_OPTION, "NEWUNIT requires FILE= or STATUS='scratch'");
  return check_modes_apply(s, formatted);
}

static void connect(struct statement *s) {
  enum access access = s->choices[ACCESS] ? s->choices[ACCESS] : SEQUENTIAL;
  bool formatted = s->choices[FORM] ? s->choices[FORM] == FORM_FORMATTED : access == SEQUENTIAL;
  if (!check_new_connection(s, access, formatted))
    return;
  struct unit *u = s->choices[OPEN_STATUS] == STATUS_SCRATCH ? open_scratch(s) : open_file(s);
  if (!u)
    return;
  u->access = access;
  u->position_word = POSITION_ASIS;
  u->formatted = formatted;
  u->utf8 = s->choices[ENCODING] == ENCODING_UTF8;
  u->asynchronous = s->choices[ASYNCHRONOUS] == YES;
  u->swapped = is_big_endian(s->choices[CONVERT]);
  if (s->has_recl && access != STREAM)
    u->record_length = s->recl;
  s->unit = u;
}

/* Returns the name of a specifier that would change what cannot change, or null. */
static const char *fixed_property(const struct statement *s) {
  const struct unit *u = s->unit;
  const uint8_t *given = s->choices;
  int status = given[OPEN_STATUS];
  if (given[ACCESS] && given[ACCESS] != u->access)
    return "ACCESS";
  if (given[FORM] && (given[FORM] == FORM_FORMATTED) != u->formatted)
    return "FORM";
  if (s->has_recl && s->recl != u->record_length && !u->standard)
    return "RECL";
  if (given[ACTION] && given[ACTION] != u->action)
    return "ACTION";
  if (status == STATUS_NEW || status == STATUS_REPLACE)
    return "STATUS";
  return NULL;
}

/* Opening the file that is already connected changes only its modes. */
static void reconnect(struct statement *s) {
  struct unit *u = s->unit;
  const char *property = fixed_property(s);
  if (property)
    wrun_io_fail(s, BAD_OPTION, "Cannot change %s parameter in OPEN statement", property);
  check_modes_apply(s, u->formatted);
  if (s->status)
    return;
  if (s->choices[ENCODING])
    u->utf8 = s->choices[ENCODING] == ENCODING_UTF8;
  if (s->has_recl && s->recl > 0)
    u->record_length = s->recl;
}

static bool names_other_file(const struct statement *s) {
  if (s->choices[OPEN_STATUS] == STATUS_SCRATCH)
    return !s->unit->scratch;
  if (!s->path || (s->unit->name && strcmp(s->path, s->unit->name) == 0))
    return false;
  return wrun_io_find_file(s->path) != s->unit;
}

/* Also serves the first transfer on a unit that was never opened. */
void wrun_io_open(struct statement *s) {
  if (s->choices[ACCESS] == ACCESS_APPEND) {
    s->choices[ACCESS] = SEQUENTIAL;
    s->choices[POSITION] = POSITION_APPEND;
  }
  if (!s->has_number) {
    s->number = FIRST_NEW_UNIT;
    while (wrun_io_find_unit(s->number))
      s->number--;
  } else if (s->number < 0 && !s->unit) {
    wrun_io_fail(s, BAD_OPTION, "Bad unit number in OPEN statement");
  }
  if (s->unit && names_other_file(s))
    disconnect(s, false);
  if (s->status)
    return;
  if (s->unit)
    reconnect(s);
  else
    connect(s);
  if (s->status || s->verb != OPEN)
    return;

  struct unit *u = s->unit;
  wrun_io_take_modes(&u->modes, s->choices);
  /* A pipe cannot seek, and is as good as there. */
  if (s->choices[POSITION] > POSITION_ASIS && !u->standard) {
    bool append = s->choices[POSITION] == POSITION_APPEND;
    wrun_io_end_line(u);
    wrun_io_seek(u, 0, append ? SEEK_END : SEEK_SET);
    u->ends_here = append;
    u->position_word = s->choices[POSITION];
  }
}
