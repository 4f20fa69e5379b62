/* Units: open, close, and the statements that move within a file. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io.h"

enum { DEFAULT_RECORD_LENGTH = 1 << 30, FIRST_NEW_UNIT = -10 };

static struct unit *units;

static struct unit *add_unit(int number, FILE *file, const char *name) {
  struct unit *u = wrun_f_allocate(sizeof *u);
  *u = (struct unit){.next = units, .number = number, .file = file, .name = name ? strdup(name) : NULL, .formatted = true,
                     .readable = true, .writable = true, .record_length = DEFAULT_RECORD_LENGTH, .modes = DEFAULT_MODES};
  return units = u;
}

static void add_standard_unit(int number, FILE *file, const char *name) {
  struct unit *u = add_unit(number, file, name);
  u->standard = true, u->readable = file == stdin, u->writable = file != stdin;
}

/* Ends a record that nonadvancing output left open. */
static void end_line(struct unit *u) {
  if (u->writing && u->in_record && !u->standard && u->access == SEQUENTIAL) fputc('\n', u->file);
  u->in_record = false;
}

static void end_lines(void) {
  for (struct unit *u = units; u; u = u->next) end_line(u);
}

static struct unit *numbered(int64_t number) {
  struct unit *u = units;
  while (u && u->number != number) u = u->next;
  return u;
}

static struct unit *named(const char *name) {
  struct stat wanted, other;
  if (stat(name, &wanted)) return NULL;
  for (struct unit *u = units; u; u = u->next)
    if (!u->standard && u->name && (!strcmp(u->name, name) || (wanted.st_ino && !stat(u->name, &other) && other.st_ino == wanted.st_ino)))
      return u;
  return NULL;
}

/* Returns the connected unit that a statement names, if there is one. */
struct unit *wrun_f_find_unit(struct statement *s) {
  static bool started;
  if (!started) {
    started = true;
    add_standard_unit(0, stderr, "stderr");
    add_standard_unit(5, stdin, "stdin");
    add_standard_unit(6, stdout, "stdout");
    atexit(end_lines);
  }
  const struct specifier *number = wrun_f_specifier(s, "unit"), *file = wrun_f_specifier(s, "file");
  if (number) return numbered(number->number);
  return file && s->action == INQUIRE ? named(file->text.data) : NULL;
}

/* A scratch file is kept in memory, since a rank may have no folder. */
struct scratch {
  struct text contents;
  off_t position;
};

static ssize_t read_scratch(void *cookie, char *data, size_t size) {
  struct scratch *f = cookie;
  if (f->position >= f->contents.length) return 0;
  if ((off_t)size > f->contents.length - f->position) size = f->contents.length - f->position;
  memcpy(data, f->contents.data + f->position, size);
  f->position += size;
  return size;
}

static ssize_t write_scratch(void *cookie, const char *data, size_t size) {
  struct scratch *f = cookie;
  off_t missing = f->position + size - f->contents.length;
  if (f->position + size > DEFAULT_RECORD_LENGTH) return errno = ENOSPC, -1;
  if (missing > 0) memset(wrun_f_extend(&f->contents, missing), 0, missing);
  if (size) memcpy(f->contents.data + f->position, data, size);
  f->position += size;
  return size;
}

static int seek_scratch(void *cookie, off_t *offset, int whence) {
  struct scratch *f = cookie;
  *offset += whence == SEEK_CUR ? f->position : whence == SEEK_END ? f->contents.length : 0;
  if (*offset < 0) return -1;
  f->position = *offset;
  return 0;
}

static int close_scratch(void *cookie) {
  free(((struct scratch *)cookie)->contents.data);
  free(cookie);
  return 0;
}

static struct unit *open_scratch(int number) {
  struct scratch *f = wrun_f_allocate(sizeof *f);
  *f = (struct scratch){0};
  struct unit *u = add_unit(number, fopencookie(f, "r+", (cookie_io_functions_t){read_scratch, write_scratch, seek_scratch, close_scratch}), NULL);
  u->scratch = &f->contents;
  return u;
}

enum { OLD, NEW, REPLACE, UNKNOWN, SCRATCH };
enum { ONLY_READ, ONLY_WRITE, BOTH, EITHER };

static struct unit *open_file(struct statement *s, int number, const char *name, int status, int action) {
  static const int creation[] = {0, O_CREAT | O_EXCL, O_CREAT | O_TRUNC, O_CREAT};
  int fd = action == ONLY_READ && (status == OLD || status == UNKNOWN) ? open(name, O_RDONLY) : open(name, O_RDWR | creation[status], 0666);
  int error = errno;
  if (fd < 0 && action == EITHER && (status == OLD || status == UNKNOWN)) fd = open(name, O_RDONLY), action = ONLY_READ;
  struct stat about;
  if (fd >= 0 && !fstat(fd, &about) && S_ISDIR(about.st_mode)) close(fd), fd = -1, error = EISDIR;
  FILE *file = fd < 0 ? NULL : fdopen(fd, action == ONLY_READ ? "r" : "r+");
  if (!file) {
    wrun_f_fail(s, error == ENOENT ? NO_SUCH_FILE : SYSTEM_ERROR, "Cannot open file '%s': %s", name, strerror(error));
    return NULL;
  }
  struct unit *u = add_unit(number, file, name);
  u->readable = action != ONLY_WRITE, u->writable = action != ONLY_READ;
  return u;
}

static void disconnect(struct statement *s, struct unit *u, bool delete) {
  end_line(u);
  if (u->standard ? fflush(u->file) : fclose(u->file)) wrun_f_fail(s, SYSTEM_ERROR, "Cannot close unit %d: %s", u->number, strerror(errno));
  if (delete && u->name && !u->standard && remove(u->name)) wrun_f_fail(s, SYSTEM_ERROR, "Cannot delete file '%s': %s", u->name, strerror(errno));
  struct unit **link = &units;
  while (*link != u) link = &(*link)->next;
  *link = u->next;
  free(u->name);
  free(u->record.data);
  free(u);
  s->unit = NULL;
}

/* Serves open, and the first transfer on a unit that was never opened. */
struct unit *wrun_f_connect(struct statement *s, int number) {
  enum { APPEND = 3, AT_END = 2 };
  const struct specifier *file = wrun_f_specifier(s, "file"), *length = wrun_f_specifier(s, "recl");
  int status = wrun_f_choice(s, "status", "old new replace unknown scratch", UNKNOWN);
  int action = wrun_f_choice(s, "action", "read write readwrite", EITHER);
  int access = wrun_f_choice(s, "access", "sequential direct stream append", SEQUENTIAL);
  bool at_end = wrun_f_choice(s, "position", "asis rewind append", 0) == AT_END || access == APPEND;
  if (access == APPEND) access = SEQUENTIAL;
  bool formatted = wrun_f_choice(s, "form", "unformatted formatted", s->action == OPEN ? access == SEQUENTIAL : s->style != UNFORMATTED);
  wrun_f_choice(s, "convert", "native little_endian", 0);
  wrun_f_choice(s, "encoding", "default utf-8", 0);
  if (length ? length->number <= 0 || length->number > INT32_MAX : access == DIRECT) wrun_f_fail(s, BAD_OPTION, "recl must be given, and positive");
  if (!wrun_f_specifier(s, "unit"))
    for (number = FIRST_NEW_UNIT; numbered(number);) number--;
  else if (number < 0 && !s->unit)
    wrun_f_fail(s, BAD_UNIT, "Bad unit number %d", number);
  if (s->status) return NULL;

  struct unit *u = s->unit;
  if (!u || status == SCRATCH || (file && named(file->text.data) != u)) {
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "fort.%d", number);
    if (u) disconnect(s, u, false);
    u = status == SCRATCH ? open_scratch(number) : open_file(s, number, file ? file->text.data : unnamed, status, action);
    if (!u) return NULL;
    u->access = access, u->formatted = formatted;
  }
  if (length) u->record_length = length->number;
  if (at_end) fseeko(u->file, 0, SEEK_END);
  if (s->action == OPEN) wrun_f_take_modes(s, &u->modes);
  return u;
}

void wrun_f_close(struct statement *s) {
  bool delete = wrun_f_choice(s, "status", "keep delete", false);
  if (s->unit && !s->status) disconnect(s, s->unit, delete);
}

static void cut_here(struct unit *u) {
  fflush(u->file);
  if (u->scratch)
    u->scratch->length = ftello(u->file);
  else
    ftruncate(fileno(u->file), ftello(u->file));
}

/* Changes between reading and writing. A sequential file ends where it was last written. */
void wrun_f_turn(struct unit *u, bool writing) {
  if (u->writing != writing && !u->standard) {
    end_line(u);
    fseeko(u->file, 0, SEEK_CUR);
    if (writing && u->access == SEQUENTIAL) cut_here(u);
  }
  u->writing = writing;
}

static void back_one_record(struct unit *u) {
  off_t at = ftello(u->file);
  int32_t length = 0;
  if (at == 0) return;
  if (u->formatted) {
    for (at--; at > 0; at--)
      if (fseeko(u->file, at - 1, SEEK_SET) || getc(u->file) == '\n') break;
  } else if (!fseeko(u->file, at - sizeof length, SEEK_SET) && fread(&length, sizeof length, 1, u->file)) {
    at -= length + 2 * sizeof length;
  }
  fseeko(u->file, at, SEEK_SET);
}

/* Serves rewind, backspace, endfile and flush. */
void wrun_f_move(struct statement *s) {
  struct unit *u = s->unit;
  if (!u) {
    if (s->action != REWIND) wrun_f_fail(s, BAD_UNIT, "The unit is not open");
    return;
  }
  if (u->writing && fflush(u->file)) wrun_f_fail(s, SYSTEM_ERROR, "Cannot write to unit %d: %s", u->number, strerror(errno));
  if (s->action == FLUSH) return;
  if (u->access == DIRECT || (u->standard && ftello(u->file) < 0)) {
    wrun_f_fail(s, CONFLICT, "Unit %d cannot be repositioned", u->number);
    return;
  }
  wrun_f_turn(u, false);
  if (s->action == REWIND) rewind(u->file);
  if (s->action == BACKSPACE && !u->past_end) back_one_record(u);
  if (s->action == ENDFILE) cut_here(u);
  u->in_record = false, u->past_end = s->action == ENDFILE;
}
