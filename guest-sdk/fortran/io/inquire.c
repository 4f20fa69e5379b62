/* The inquire statement. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io.h"

struct statement *IO(BeginInquireUnit)(int number, SOURCE) { return wrun_io_begin_on_unit(INQUIRE, number, file, line); }

struct statement *IO(BeginInquireFile)(const char *path, size_t length, SOURCE) {
  struct statement *s = wrun_io_begin(INQUIRE, file, line);
  s->path = wrun_io_trimmed_copy(path, length);
  return s;
}

/* Its items arrive as those of an unformatted write. */
struct statement *IO(BeginInquireIoLength)(SOURCE) {
  struct statement *s = wrun_io_begin(INQUIRE_LENGTH, file, line);
  s->stage = TRANSFERRING;
  return s;
}

size_t IO(GetIoLength)(struct statement *s) { return s->transferred; }

/* Finds the unit that the statement is about, if one is connected. */
void wrun_io_start_inquiry(struct statement *s) {
  if (s->has_number && s->number == INTERNAL_UNIT && wrun_io_find_parent(s))
    wrun_io_fail(s, INQUIRE_INTERNAL_UNIT, "Inquire statement identifies an internal file");
  else
    s->unit = s->has_number ? wrun_io_find_unit(s->number) : wrun_io_find_file(s->path);
}

/* flang names a specifier by a 1 followed by its letters, as a number in base 26. */
static bool is(uint64_t question, const char *name) {
  uint64_t hash = 1;
  for (; *name; name++)
    hash = 26 * hash + (*name - 'A');
  return hash == question;
}

static bool unknown_question(struct statement *s) {
  return wrun_io_fail(s, BAD_OPTION, "A specifier of this INQUIRE statement is not supported");
}

static const char *yes_or_no(bool yes) { return yes ? "YES" : "NO"; }

static const char *position_word(struct unit *u) {
  if (u->access == DIRECT)
    return "UNDEFINED";
  int64_t offset = wrun_io_offset(u);
  if (u->position_word || offset < 0)
    return wrun_io_word(POSITION, u->position_word);
  if (offset == 0)
    return "REWIND";
  return offset == wrun_io_file_size(u) ? "APPEND" : "UNSPECIFIED";
}

/* What a file allows, if no unit is connected to it. */
static bool allows(const struct statement *s, int flags) {
  int fd = s->path ? open(s->path, flags) : -1;
  if (fd >= 0)
    close(fd);
  return fd >= 0;
}

static const char *unconnected_word(const struct statement *s, uint64_t question) {
  static const char *const unknown[] = {"SEQUENTIAL", "DIRECT", "STREAM", "FORMATTED", "UNFORMATTED"};
  for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++) {
    if (is(question, unknown[i]))
      return "UNKNOWN";
  }
  if (is(question, "READ"))
    return yes_or_no(allows(s, O_RDONLY));
  if (is(question, "WRITE"))
    return yes_or_no(allows(s, O_WRONLY));
  if (is(question, "READWRITE"))
    return yes_or_no(allows(s, O_RDWR));
  return "UNDEFINED";
}

/* The specifiers that only a formatted connection has. Returns null for any other. */
static const char *formatted_word(const struct unit *u, uint64_t question) {
  if (is(question, "BLANK"))
    return wrun_io_word(BLANK, u->modes.blank);
  if (is(question, "DECIMAL"))
    return wrun_io_word(DECIMAL, u->modes.decimal);
  if (is(question, "DELIM"))
    return wrun_io_word(DELIM, u->modes.delim);
  if (is(question, "PAD"))
    return wrun_io_word(PAD, u->modes.pad);
  if (is(question, "ENCODING"))
    return u->utf8 ? "UTF-8" : "UNKNOWN";
  if (is(question, "CARRIAGECONTROL"))
    return "LIST";
  return NULL;
}

static const char *connected_word(struct unit *u, uint64_t question) {
  if (is(question, "ACCESS"))
    return wrun_io_word(ACCESS, u->access);
  if (is(question, "SEQUENTIAL"))
    return yes_or_no(u->access == SEQUENTIAL);
  if (is(question, "DIRECT"))
    return yes_or_no(u->access == DIRECT);
  if (is(question, "STREAM"))
    return yes_or_no(u->access == STREAM);
  if (is(question, "FORM"))
    return u->formatted ? "FORMATTED" : "UNFORMATTED";
  if (is(question, "FORMATTED"))
    return yes_or_no(u->formatted);
  if (is(question, "UNFORMATTED"))
    return yes_or_no(!u->formatted);
  if (is(question, "ACTION"))
    return wrun_io_word(ACTION, u->action);
  if (is(question, "READ"))
    return yes_or_no(u->action != ACTION_WRITE);
  if (is(question, "WRITE"))
    return yes_or_no(u->action != ACTION_READ);
  if (is(question, "READWRITE"))
    return yes_or_no(u->action == ACTION_READWRITE);
  if (is(question, "ASYNCHRONOUS"))
    return yes_or_no(u->asynchronous);
  if (is(question, "CONVERT"))
    return u->swapped ? "BIG_ENDIAN" : "LITTLE_ENDIAN";
  if (is(question, "POSITION"))
    return position_word(u);
  if (is(question, "ROUND"))
    return wrun_io_word(ROUND, u->modes.round);
  if (is(question, "SIGN"))
    return wrun_io_word(SIGN, u->modes.sign);
  const char *word = formatted_word(u, question);
  return word && !u->formatted ? "UNDEFINED" : word;
}

bool IO(InquireCharacter)(struct statement *s, uint64_t question, char *variable, size_t size) {
  wrun_io_finish(s);
  if (s->status)
    return false;
  const char *answer;
  if (is(question, "NAME")) {
    answer = s->unit ? s->unit->name : s->path;
  } else {
    answer = s->unit ? connected_word(s->unit, question) : unconnected_word(s, question);
    if (!answer)
      return unknown_question(s);
  }
  if (answer)
    wrun_io_assign(variable, size, answer, strlen(answer));
  return true;
}

static int64_t size_of_file(const struct statement *s) {
  struct stat about;
  if (s->unit)
    return wrun_io_file_size(s->unit);
  return s->path && stat(s->path, &about) == 0 ? about.st_size : -1;
}

bool IO(InquireLogical)(struct statement *s, uint64_t question, bool *variable) {
  wrun_io_finish(s);
  if (s->status)
    return false;
  if (is(question, "EXIST"))
    *variable = s->unit || (s->has_number ? s->number >= 0 : size_of_file(s) >= 0);
  else if (is(question, "OPENED"))
    *variable = s->unit != NULL;
  else if (is(question, "NAMED"))
    *variable = s->unit ? s->unit->name != NULL : !s->has_number;
  else if (is(question, "PENDING"))
    *variable = false;
  else
    return unknown_question(s);
  return true;
}

bool IO(InquirePendingId)(struct statement *s, int id, bool *variable) {
  (void)id;
  wrun_io_finish(s);
  *variable = false;
  return s->status == 0;
}

bool IO(InquireInteger64)(struct statement *s, uint64_t question, void *variable, int kind) {
  wrun_io_finish(s);
  if (s->status)
    return false;
  struct unit *u = s->unit;
  int64_t answer;
  if (is(question, "NUMBER"))
    answer = u ? u->number : -1;
  else if (is(question, "SIZE"))
    answer = size_of_file(s);
  else if (is(question, "RECL"))
    answer = !u ? -1 : u->access == STREAM ? -2 : u->record_length;
  else if (is(question, "NEXTREC"))
    answer = u && u->access == DIRECT ? u->next_record : 0;
  else if (is(question, "POS"))
    answer = u && u->access == STREAM ? wrun_io_offset(u) + 1 : 0;
  else
    return unknown_question(s);
  store_integer(variable, kind, answer);
  return true;
}
