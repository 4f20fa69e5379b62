/* The place in a file, and the statements that change it: rewind, backspace and endfile. Also flush and wait. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io.h"

struct statement *IO(BeginRewind)(int number, SOURCE) { return wrun_io_begin_on_unit(REWIND, number, file, line); }

struct statement *IO(BeginBackspace)(int number, SOURCE) { return wrun_io_begin_on_unit(BACKSPACE, number, file, line); }

struct statement *IO(BeginEndfile)(int number, SOURCE) { return wrun_io_begin_on_unit(ENDFILE, number, file, line); }

struct statement *IO(BeginFlush)(int number, SOURCE) { return wrun_io_begin_on_unit(FLUSH, number, file, line); }

struct statement *IO(BeginWaitAll)(int number, SOURCE) { return wrun_io_begin_on_unit(WAIT, number, file, line); }

/* An asynchronous transfer is done by its own statement, so none is ever pending. */
struct statement *IO(BeginWait)(int number, int id, SOURCE) {
  (void)id;
  return IO(BeginWaitAll)(number, file, line);
}

/* The C stream is ahead of the program by what is left of a line that nonadvancing input began. */
static int64_t unread_bytes(const struct unit *u) {
  if (u->writing || !u->in_record)
    return 0;
  size_t position = u->position < u->record.length ? u->position : u->record.length;
  return u->record.length - position + u->terminator;
}

/* Returns how many bytes of the file lie before the program's place, or -1. */
int64_t wrun_io_offset(struct unit *u) {
  off_t offset = ftello(u->file);
  return offset < 0 ? -1 : offset - unread_bytes(u);
}

int64_t wrun_io_file_size(struct unit *u) {
  if (u->writing)
    fflush(u->file);
  if (u->scratch)
    return u->scratch->contents.length;
  struct stat about;
  return fstat(fileno(u->file), &about) == 0 ? about.st_size : -1;
}

bool wrun_io_seek(struct unit *u, int64_t offset, int whence) {
  if (whence == SEEK_CUR)
    offset -= unread_bytes(u);
  u->in_record = false;
  u->ends_here = false;
  u->past_end = false;
  u->at_next_record = false;
  u->position_word = 0;
  return fseeko(u->file, offset, whence) == 0;
}

/* Makes the file end at the current place. */
bool wrun_io_truncate(struct unit *u) {
  u->ends_here = true;
  if (u->standard)
    return true;
  if (fflush(u->file) != 0)
    return false;
  off_t offset = ftello(u->file);
  if (offset < 0 || offset >= wrun_io_file_size(u))
    return true;
  if (u->scratch) {
    u->scratch->contents.length = offset;
    return true;
  }
  return ftruncate(fileno(u->file), offset) == 0;
}

/* Changes between reading and writing, for which a C stream needs a seek. */
bool wrun_io_turn(struct unit *u, bool writing) {
  if (u->writing == writing || u->standard)
    return true;
  wrun_io_end_line(u);
  bool done = fseeko(u->file, -unread_bytes(u), SEEK_CUR) == 0 || errno == ESPIPE;
  u->in_record = false;
  u->writing = writing;
  return done;
}

/* Goes to the start of the line that holds the byte before the current place. */
static bool backspace_formatted(struct unit *u) {
  char block[512];
  off_t end = ftello(u->file) - 1;
  while (end > 0) {
    off_t start = end > (off_t)sizeof block ? end - (off_t)sizeof block : 0;
    if (fseeko(u->file, start, SEEK_SET) != 0 || fread(block, end - start, 1, u->file) != 1)
      return false;
    for (; end > start; end--) {
      if (block[end - start - 1] == '\n')
        return wrun_io_seek(u, end, SEEK_SET);
    }
  }
  return wrun_io_seek(u, 0, SEEK_SET);
}

static void backspace(struct statement *s) {
  struct unit *u = s->unit;
  if (u->access == DIRECT) {
    wrun_io_fail(s, OPTION_CONFLICT, "Cannot BACKSPACE a file opened for DIRECT access");
  } else if (u->access == STREAM && !u->formatted) {
    wrun_io_fail(s, OPTION_CONFLICT, "Cannot BACKSPACE an unformatted stream file");
  } else if (u->past_end) {
    u->past_end = false;
  } else if (!wrun_io_turn(u, false)) {
    wrun_io_fail_with_errno(s);
  } else if (!u->formatted) {
    wrun_io_backspace_unformatted(s);
  } else if (!backspace_formatted(u)) {
    wrun_io_fail_with_errno(s);
  }
}

static void rewind_unit(struct statement *s) {
  struct unit *u = s->unit;
  if (u->access == DIRECT)
    wrun_io_fail(s, BAD_OPTION, "Cannot REWIND a file opened for DIRECT access");
  else if (!wrun_io_turn(u, false) || !wrun_io_seek(u, 0, SEEK_SET))
    wrun_io_fail_with_errno(s);
}

static void endfile(struct statement *s) {
  struct unit *u = s->unit;
  if (u->access == DIRECT) {
    wrun_io_fail(s, OPTION_CONFLICT, "Cannot perform ENDFILE on a file opened for DIRECT access");
  } else if (u->access == SEQUENTIAL && u->past_end) {
    wrun_io_fail(s, OPTION_CONFLICT, "Cannot perform ENDFILE on a file already positioned after the EOF marker");
  } else if (u->action == ACTION_READ) {
    wrun_io_fail(s, EINVAL, "Cannot perform ENDFILE on a file opened for READ");
  } else {
    wrun_io_end_line(u);
    u->in_record = false;
    if (!wrun_io_turn(u, true) || !wrun_io_truncate(u))
      wrun_io_fail_with_errno(s);
    u->past_end = u->access == SEQUENTIAL;
  }
}

static void flush(struct statement *s) {
  struct unit *u = s->unit;
  /* On input this drops what was read ahead, so that changes to the file are seen. */
  if (fflush(u->file) != 0 && u->writing)
    wrun_io_fail_with_errno(s);
}

void wrun_io_reposition(struct statement *s) {
  if (!s->unit && s->verb == ENDFILE)
    wrun_io_open(s);
  if (!s->unit) {
    if (s->verb == BACKSPACE)
      wrun_io_fail(s, BAD_UNIT, "Unattached unit");
    else if (s->verb == FLUSH && !wrun_io_find_parent(s))
      wrun_io_fail(s, -BAD_UNIT, "Specified UNIT in FLUSH is not connected");
    return;
  }
  if (s->verb == REWIND)
    rewind_unit(s);
  else if (s->verb == BACKSPACE)
    backspace(s);
  else if (s->verb == ENDFILE)
    endfile(s);
  else if (s->verb == FLUSH)
    flush(s);
}
