/* fgets and getdelim. They are musl's in effect, but find and copy a short line without a call. */
#include "input.h"

#include <errno.h>
#include <stdlib.h>

#include "bytes.h"

/* Returns how many bytes of a line are at hand, up to `most`. That is 0 only at the end of the file or on an error. */
TEXT_INLINE size_t next_run(FILE *file, char delimiter, size_t most) {
  if (file->rpos == file->rend && refill(file) == EOF)
    return 0;
  size_t buffered = (size_t)(file->rend - file->rpos);
  if (most > buffered)
    most = buffered;
  size_t before = find_byte((const char *)file->rpos, most, delimiter);
  return before < most ? before + 1 : most;
}

/* Takes a run, and reports whether the line ends with it. */
TEXT_INLINE bool take_run(FILE *file, char *to, size_t length, char delimiter) {
  const char *run = (const char *)file->rpos;
  copy_bytes(to, run, length);
  file->rpos += length;
  return run[length - 1] == delimiter;
}

REPLACEABLE char *fgets(char *restrict line, int size, FILE *restrict file) {
  if (size < 1)
    return NULL;
  size_t most = (size_t)size - 1;
  size_t length = 0;
  bool failed = false;
  FLOCK(file);
  for (bool ended = false; !ended && length < most;) {
    size_t run = next_run(file, '\n', most - length);
    failed = run == 0 && (length == 0 || !feof(file));
    ended = run == 0 || take_run(file, line + length, run, '\n');
    length += run;
  }
  FUNLOCK(file);
  if (failed)
    return NULL;
  line[length] = '\0';
  return line;
}

weak_alias(fgets, fgets_unlocked);

/* Makes room for `needed` bytes. glibc's first allocation has 120. */
static bool enlarge(char **line, size_t *size, size_t needed) {
  size_t larger = *size > 0 ? 2 * *size : 120;
  if (larger < needed)
    larger = needed;
  char *moved = realloc(*line, larger);
  if (!moved)
    return false;
  *line = moved;
  *size = larger;
  return true;
}

REPLACEABLE ssize_t getdelim(char **restrict line, size_t *restrict size, int delimiter, FILE *restrict file) {
  if (!line || !size) {
    errno = EINVAL;
    return -1;
  }
  if (!*line)
    *size = 0;
  size_t length = 0;
  bool failed = false;
  FLOCK(file);
  for (bool ended = false; !ended;) {
    size_t run = next_run(file, (char)delimiter, SIZE_MAX);
    if (length + run >= *size && !enlarge(line, size, length + run + 1)) {
      file->flags |= F_ERR;
      failed = true;
      break;
    }
    failed = run == 0 && (length == 0 || !feof(file));
    ended = run == 0 || take_run(file, *line + length, run, (char)delimiter);
    length += run;
  }
  FUNLOCK(file);
  if (failed)
    return -1;
  (*line)[length] = '\0';
  return (ssize_t)length;
}
