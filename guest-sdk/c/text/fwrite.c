/* fwrite, through which all formatted output goes. It is musl's in effect, but copies short texts without a call. */
#include "stdio_impl.h"

#include "bytes.h"

TEXT_INLINE size_t write_locked(const unsigned char *text, size_t length, FILE *file) {
  if (!file->wend && __towrite(file) != 0)
    return 0;
  if (length > (size_t)(file->wend - file->wpos))
    return file->write(file, text, length);
  size_t whole_lines = file->lbf == EOF ? 0 : length;
  while (whole_lines > 0 && text[whole_lines - 1] != '\n')
    whole_lines--;
  if (whole_lines > 0) {
    size_t written = file->write(file, text, whole_lines);
    if (written < whole_lines)
      return written;
  }
  unsigned char *to = file->wpos;
  copy_bytes((char *)to, (const char *)text + whole_lines, length - whole_lines);
  file->wpos = to + (length - whole_lines);
  return length;
}

size_t __fwritex(const unsigned char *text, size_t length, FILE *file) { return write_locked(text, length, file); }

REPLACEABLE size_t fwrite(const void *restrict items, size_t size, size_t count, FILE *restrict file) {
  size_t length = size * count;
  if (length == 0)
    return 0;
  FLOCK(file);
  size_t written = write_locked(items, length, file);
  FUNLOCK(file);
  return written == length ? count : written / size;
}

weak_alias(fwrite, fwrite_unlocked);
