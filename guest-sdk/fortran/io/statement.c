/* The life of a statement, and its errors. */
#include <errno.h>
#include <stdarg.h>

#include "../../c/waiting.h"
#include "io.h"

/* A thread holds this from the start of a statement to its end. */
static struct wrun_guard guard;

/* Statements nest, because a function in a list may itself read or write. */
static struct statement *innermost;

/* Statements that have ended are used again, with their buffers. */
static struct statement *spare;

struct statement *wrun_io_begin(enum verb verb, SOURCE) {
  struct wrun_guard *held = wrun_enter(&guard);
  struct statement *s = spare;
  if (s)
    spare = s->outer;
  else
    s = wrun_io_allocate(sizeof *s);
  memset(s, 0, offsetof(struct statement, groups));
  s->held = held;
  s->outer = innermost;
  s->file = file;
  s->line = line;
  s->verb = verb;
  innermost = s;
  return s;
}

struct statement *wrun_io_begin_on_unit(enum verb verb, int number, SOURCE) {
  struct statement *s = wrun_io_begin(verb, file, line);
  s->has_number = true;
  s->number = number;
  return s;
}

/* Returns the statement that passed this one's unit to a procedure for defined input or output. */
struct statement *wrun_io_find_parent(const struct statement *s) {
  for (struct statement *outer = s->outer; outer; outer = outer->outer) {
    if (outer->in_defined_io && outer->unit->number == s->number)
      return outer;
  }
  return NULL;
}

void IO(EnableHandlers)(struct statement *s, bool iostat, bool err, bool end, bool eor, bool iomsg) {
  (void)iomsg;
  if (iostat || err)
    s->handles |= HANDLES_ERROR;
  if (iostat || end)
    s->handles |= HANDLES_END_OF_FILE;
  if (iostat || eor)
    s->handles |= HANDLES_END_OF_RECORD;
}

static bool is_handled(const struct statement *s) {
  if (s->status == END_OF_FILE && s->verb == READ)
    return s->handles & HANDLES_END_OF_FILE;
  if (s->status == END_OF_RECORD && s->verb == READ)
    return s->handles & HANDLES_END_OF_RECORD;
  return s->handles & HANDLES_ERROR;
}

static _Noreturn void end_rank(const struct statement *s) {
  const struct unit *u = s->unit;
  const char *file = s->file;
  char place[1024];
  if (file && u && u->name) {
    snprintf(place, sizeof place, "%s (unit = %d, file = '%s')", file, u->number, u->name);
    file = place;
  } else if (file && s->has_number) {
    snprintf(place, sizeof place, "%s (unit = %d)", file, s->number);
    file = place;
  }
  wrun_f_fail(file, s->line, "%s", s->message);
}

/* Records a statement's first error, and returns false. An error that the statement does not handle ends
 * the rank at once, as compiled code would go on with the list. So no Begin may fail: handlers come later. */
bool wrun_io_fail(struct statement *s, int status, const char *format, ...) {
  if (s->status)
    return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(s->message, sizeof s->message, format, arguments);
  va_end(arguments);
  s->status = status;
  if (!is_handled(s))
    end_rank(s);
  return false;
}

bool wrun_io_fail_with_errno(struct statement *s) {
  int error = errno ? errno : EIO;
  return wrun_io_fail(s, error, "%s", strerror(error));
}

/* Whether an outer statement is in the middle of a transfer on this one's unit. */
static bool unit_is_busy(const struct statement *s) {
  for (const struct statement *outer = s->outer; outer; outer = outer->outer) {
    if (outer->unit && outer->unit->number == s->number)
      return true;
  }
  return false;
}

static void run_file_statement(struct statement *s) {
  if (s->has_number) {
    s->unit = wrun_io_find_unit(s->number);
    if (s->verb != FLUSH && s->verb != WAIT && unit_is_busy(s))
      wrun_io_fail(s, BAD_UNIT, "Unit %d is in use by an unfinished input or output statement", s->number);
  }
  if (s->status)
    return;
  if (s->verb == OPEN)
    wrun_io_open(s);
  else if (s->verb == CLOSE)
    wrun_io_close(s);
  else
    wrun_io_reposition(s);
}

/* Does what is left of a statement. The first call that needs its outcome comes here. */
void wrun_io_finish(struct statement *s) {
  if (s->stage == FINISHED)
    return;
  if (s->verb == READ || s->verb == WRITE)
    wrun_io_end_transfer(s);
  else if (s->verb == INQUIRE)
    wrun_io_start_inquiry(s);
  else if (s->verb != INQUIRE_LENGTH)
    run_file_statement(s);
  s->stage = FINISHED;
}

void IO(GetIoMsg)(struct statement *s, char *variable, size_t size) {
  wrun_io_finish(s);
  if (s->status)
    wrun_io_assign(variable, size, s->message, strlen(s->message));
}

int IO(EndIoStatement)(struct statement *s) {
  wrun_io_finish(s);
  if (s->walk.format)
    wrun_io_release_format(s->walk.format);
  if (s->path)
    free(s->path);
  innermost = s->outer;
  s->outer = spare;
  spare = s;
  int status = s->status;
  struct wrun_guard *held = s->held;
  wrun_leave(&held);
  return status;
}

/* Compiled code checks a unit number of a wide kind before the statement begins. */
int IO(CheckUnitNumberInRange128)(__int128 number, bool handled, char *message, size_t size, SOURCE) {
  static const char complaint[] = "Unit number in I/O statement too large";
  if (number == (int)number)
    return 0;
  if (!handled)
    wrun_f_fail(file, line, complaint);
  if (message)
    wrun_io_assign(message, size, complaint, strlen(complaint));
  return BAD_UNIT;
}

int IO(CheckUnitNumberInRange64)(int64_t number, bool handled, char *message, size_t size, SOURCE) {
  return IO(CheckUnitNumberInRange128)(number, handled, message, size, file, line);
}
