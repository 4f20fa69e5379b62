/* Unformatted transfers.
 *
 * A sequential record has gfortran's layout: its length in four bytes, the data, and the length again.
 * One of 2 GiB or more is cut into subrecords of that form. The first marker of a subrecord is negative
 * if another follows, and the second if another came before. */
#include "io.h"

enum {
  MARKER_SIZE = 4,
  MAX_SUBRECORD = INT32_MAX - 2 * MARKER_SIZE,
  MAX_BUFFERED_RECORD = 1 << 16,
  BLOCK_SIZE = 4096,
};

static int32_t in_file_order(const struct unit *u, int32_t marker) {
  return u->swapped ? (int32_t)__builtin_bswap32(marker) : marker;
}

static bool write_marker(struct statement *s, int64_t length, bool negative) {
  int32_t marker = in_file_order(s->unit, negative ? -length : length);
  return wrun_io_emit(s, &marker, sizeof marker);
}

static bool seek_by(struct statement *s, int64_t offset) {
  return fseeko(s->unit->file, offset, SEEK_CUR) == 0 || wrun_io_fail_with_errno(s);
}

/* Ends a subrecord whose length was not known when its first marker was written. */
static bool close_subrecord(struct statement *s, bool more) {
  struct unit *u = s->unit;
  int64_t size = u->subrecord_size;
  bool continued = u->continued;
  u->continued = true;
  u->subrecord_size = 0;
  return seek_by(s, -size - MARKER_SIZE) && write_marker(s, size, more) && seek_by(s, size) &&
         write_marker(s, size, continued);
}

/* A short record waits in memory until its length is known. A long one is not copied. */
static void write_sequential(struct statement *s, const char *data, size_t size) {
  struct unit *u = s->unit;
  if (!u->spilled) {
    if (u->record.length + size <= MAX_BUFFERED_RECORD) {
      append(&u->record, data, size);
      return;
    }
    u->spilled = true;
    u->subrecord_size = u->record.length - MARKER_SIZE;
    wrun_io_emit(s, u->record.data, u->record.length);
  }
  while (size > 0 && !s->status) {
    if (u->subrecord_size == MAX_SUBRECORD && close_subrecord(s, true))
      write_marker(s, 0, false);
    size_t room = MAX_SUBRECORD - u->subrecord_size;
    size_t piece = size < room ? size : room;
    wrun_io_emit(s, data, piece);
    u->subrecord_size += piece;
    data += piece;
    size -= piece;
  }
}

static void write_bytes(struct statement *s, const char *data, size_t size) {
  struct unit *u = s->unit;
  if (size > (uint64_t)u->record_left) {
    if (u->access == DIRECT)
      wrun_io_fail(s, LONG_DIRECT_RECORD, "Write exceeds length of DIRECT access record");
    else
      wrun_io_fail(s, SHORT_RECORD, "I/O past end of record on unformatted file");
    return;
  }
  u->record_left -= size;
  if (u->access == SEQUENTIAL)
    write_sequential(s, data, size);
  else
    wrun_io_emit(s, data, size);
}

static void end_sequential_output(struct statement *s) {
  struct unit *u = s->unit;
  if (u->spilled) {
    close_subrecord(s, false);
    return;
  }
  int32_t marker = in_file_order(u, u->record.length - MARKER_SIZE);
  memcpy(u->record.data, &marker, sizeof marker);
  append(&u->record, &marker, sizeof marker);
  wrun_io_emit(s, u->record.data, u->record.length);
}

static void end_direct_output(struct statement *s) {
  static const char zeros[BLOCK_SIZE];
  struct unit *u = s->unit;
  while (u->record_left > 0 && !s->status)
    write_bytes(s, zeros, u->record_left < BLOCK_SIZE ? u->record_left : BLOCK_SIZE);
}

static bool corrupt(struct statement *s) {
  struct unit *u = s->unit;
  u->in_record = false;
  if (ferror(u->file))
    return wrun_io_end_of_file(s);
  return wrun_io_fail(s, CORRUPT_FILE, "Unformatted file structure has been corrupted");
}

/* Returns how many of the marker's bytes the file had. */
static size_t read_marker(struct unit *u, int64_t *length, bool *negative) {
  int32_t marker = 0;
  size_t count = fread(&marker, 1, sizeof marker, u->file);
  marker = in_file_order(u, marker);
  *length = llabs((int64_t)marker);
  *negative = marker < 0;
  return count;
}

static bool enter_subrecord(struct statement *s) {
  struct unit *u = s->unit;
  size_t count = read_marker(u, &u->subrecord_size, &u->continued);
  u->subrecord_left = u->subrecord_size;
  u->in_record = count == MARKER_SIZE;
  if (count == 0)
    return wrun_io_end_of_file(s);
  return u->in_record || wrun_io_fail(s, BAD_MARKER, "Corrupt unformatted sequential file");
}

/* A seek drops what the C stream has read ahead, so a short way is read instead. */
static bool skip(struct statement *s, int64_t size) {
  char block[BLOCK_SIZE];
  if (size > BLOCK_SIZE)
    return seek_by(s, size);
  return size == 0 || fread(block, size, 1, s->unit->file) == 1;
}

static bool leave_subrecord(struct statement *s) {
  struct unit *u = s->unit;
  int64_t length;
  bool negative;
  if (!skip(s, u->subrecord_left) || read_marker(u, &length, &negative) != MARKER_SIZE || length != u->subrecord_size)
    return corrupt(s);
  return true;
}

static void read_sequential(struct statement *s, char *data, size_t size) {
  struct unit *u = s->unit;
  for (;;) {
    size_t piece = size < (uint64_t)u->subrecord_left ? size : (size_t)u->subrecord_left;
    if (fread(data, 1, piece, u->file) != piece) {
      corrupt(s);
      return;
    }
    u->subrecord_left -= piece;
    data += piece;
    size -= piece;
    if (size == 0)
      return;
    if (!u->continued) {
      wrun_io_fail(s, SHORT_RECORD, "I/O past end of record on unformatted file");
      return;
    }
    if (!leave_subrecord(s) || !enter_subrecord(s))
      return;
  }
}

static void read_bytes(struct statement *s, char *data, size_t size) {
  struct unit *u = s->unit;
  if (u->access == SEQUENTIAL) {
    read_sequential(s, data, size);
    return;
  }
  size_t count = fread(data, 1, size < (uint64_t)u->record_left ? size : (size_t)u->record_left, u->file);
  u->record_left -= count;
  if (count == size)
    return;
  if (u->access == STREAM || ferror(u->file))
    wrun_io_end_of_file(s);
  else
    wrun_io_fail(s, SHORT_RECORD, "I/O past end of record on unformatted file");
}

static void end_sequential_input(struct statement *s) {
  struct unit *u = s->unit;
  while (u->in_record && leave_subrecord(s) && u->continued)
    enter_subrecord(s);
  u->in_record = false;
}

/* Reverses each run of `width` bytes. */
static void swap_bytes(char *data, size_t size, int width) {
  for (char *at = data; at < data + size; at += width) {
    if (width == 4) {
      uint32_t word;
      memcpy(&word, at, 4);
      word = __builtin_bswap32(word);
      memcpy(at, &word, 4);
    } else if (width == 8) {
      uint64_t word;
      memcpy(&word, at, 8);
      word = __builtin_bswap64(word);
      memcpy(at, &word, 8);
    } else {
      for (int i = 0; i < width / 2; i++) {
        char byte = at[i];
        at[i] = at[width - 1 - i];
        at[width - 1 - i] = byte;
      }
    }
  }
}

static void write_swapped(struct statement *s, const char *data, size_t size, int width) {
  char block[BLOCK_SIZE];
  for (size_t done = 0; done < size && !s->status; done += BLOCK_SIZE) {
    size_t piece = size - done < BLOCK_SIZE ? size - done : BLOCK_SIZE;
    memcpy(block, data + done, piece);
    swap_bytes(block, piece, width);
    write_bytes(s, block, piece);
  }
}

/* Transfers items that follow one another in memory. */
void wrun_io_unformatted(struct statement *s, const struct item *first, int64_t count) {
  size_t size = first->size * count;
  bool swapped = s->unit->swapped && first->kind > 1;
  if (s->verb == READ) {
    read_bytes(s, first->data, size);
    if (swapped)
      swap_bytes(first->data, size, first->kind);
  } else if (swapped) {
    write_swapped(s, first->data, size, first->kind);
  } else {
    write_bytes(s, first->data, size);
  }
}

void wrun_io_begin_unformatted(struct statement *s) {
  struct unit *u = s->unit;
  u->record_left = u->record_length;
  if (u->access == DIRECT && s->verb == READ) {
    if (ungetc(getc(u->file), u->file) == EOF)
      wrun_io_end_of_file(s);
  } else if (u->access == SEQUENTIAL && s->verb == READ) {
    enter_subrecord(s);
  } else if (u->access == SEQUENTIAL) {
    u->spilled = false;
    u->continued = false;
    u->record.length = 0;
    append_copies(&u->record, 0, MARKER_SIZE);
  }
}

void wrun_io_end_unformatted(struct statement *s) {
  struct unit *u = s->unit;
  if (u->access == DIRECT) {
    if (s->verb == WRITE)
      end_direct_output(s);
    u->next_record++;
    u->at_next_record = u->record_left == 0 && !s->status;
  } else if (u->access == SEQUENTIAL && s->verb == WRITE) {
    end_sequential_output(s);
  } else if (u->access == SEQUENTIAL) {
    end_sequential_input(s);
  }
}

void wrun_io_backspace_unformatted(struct statement *s) {
  struct unit *u = s->unit;
  int64_t offset = wrun_io_offset(u);
  bool continued = offset > 0;
  while (continued) {
    int64_t length;
    if (!wrun_io_seek(u, offset - MARKER_SIZE, SEEK_SET) || read_marker(u, &length, &continued) != MARKER_SIZE) {
      corrupt(s);
      return;
    }
    offset -= length + 2 * MARKER_SIZE;
  }
  if (!wrun_io_seek(u, offset, SEEK_SET))
    wrun_io_fail_with_errno(s);
}
