/* The specifiers that set a variable: iostat and its like, and those of inquire. */
#include <sys/stat.h>

#include "io.h"

static bool asks(const struct statement *s, const char *name) { return !strcmp(s->question, name); }

static int64_t file_size(struct statement *s) {
  const struct specifier *file = wrun_f_specifier(s, "file");
  struct unit *u = s->unit;
  struct stat about;
  if (u && u->writing) fflush(u->file);
  if (u && u->scratch) return u->scratch->length;
  return (u ? fstat(fileno(u->file), &about) : !file || stat(file->text.data, &about)) ? -1 : about.st_size;
}

static int64_t number(struct statement *s) {
  const struct specifier *given = wrun_f_specifier(s, "unit");
  struct unit *u = s->unit;
  if (asks(s, "iostat")) return s->status;
  if (s->action == READ || asks(s, "iolength")) return s->transferred;
  if (asks(s, "size")) return file_size(s);
  if (asks(s, "exist")) return u || (given ? given->number >= 0 : file_size(s) >= 0);
  if (asks(s, "opened")) return u != NULL;
  if (asks(s, "named")) return u ? u->name != NULL : !given;
  if (asks(s, "pending")) return false;
  if (!u) return asks(s, "nextrec") ? 0 : -1;
  if (asks(s, "recl")) return u->access == STREAM ? -2 : u->record_length;
  if (asks(s, "nextrec")) return u->access == DIRECT ? ftello(u->file) / u->record_length + 1 : 0;
  if (asks(s, "pos")) return ftello(u->file) + 1 - (u->in_record && !u->writing ? u->record.length + 1 - u->position : 0);
  return u->number;
}

static const char *whether(const struct unit *u, bool yes) { return !u ? "UNKNOWN" : yes ? "YES" : "NO"; }

/* Returns null if the variable keeps its value. */
static const char *word(struct statement *s) {
  static const char *const accesses[] = {"SEQUENTIAL", "DIRECT", "STREAM"};
  const struct specifier *file = wrun_f_specifier(s, "file");
  struct unit *u = s->unit;
  if (asks(s, "iomsg")) return s->status ? s->message : NULL;
  if (asks(s, "name")) return u ? u->name : file ? file->text.data : NULL;
  if (asks(s, "sequential")) return whether(u, u && u->access == SEQUENTIAL);
  if (asks(s, "direct")) return whether(u, u && u->access == DIRECT);
  if (asks(s, "stream")) return whether(u, u && u->access == STREAM);
  if (asks(s, "formatted")) return whether(u, u && u->formatted);
  if (asks(s, "unformatted")) return whether(u, u && !u->formatted);
  if (asks(s, "read")) return whether(u, u && u->readable);
  if (asks(s, "write")) return whether(u, u && u->writable);
  if (asks(s, "readwrite")) return whether(u, u && u->readable && u->writable);
  if (asks(s, "encoding")) return "UNKNOWN";
  if (!u) return "UNDEFINED";
  if (asks(s, "access")) return accesses[u->access];
  if (asks(s, "form")) return u->formatted ? "FORMATTED" : "UNFORMATTED";
  if (asks(s, "action")) return !u->writable ? "READ" : !u->readable ? "WRITE" : "READWRITE";
  if (asks(s, "asynchronous")) return "NO";
  if (asks(s, "position")) return u->access == DIRECT ? "UNDEFINED" : ftello(u->file) == 0 ? "REWIND" : ftello(u->file) == file_size(s) ? "APPEND" : "ASIS";
  if (!u->formatted) return "UNDEFINED";
  struct modes m = u->modes;
  if (asks(s, "blank")) return m.blank == 'z' ? "ZERO" : "NULL";
  if (asks(s, "decimal")) return m.decimal == 'c' ? "COMMA" : "POINT";
  if (asks(s, "delim")) return m.delim == 'a' ? "APOSTROPHE" : m.delim == 'q' ? "QUOTE" : "NONE";
  if (asks(s, "pad")) return whether(u, m.pad == 'y');
  if (asks(s, "sign")) return m.sign == 'p' ? "PLUS" : "SUPPRESS";
  return m.round == 'u' ? "UP" : m.round == 'd' ? "DOWN" : m.round == 'z' ? "ZERO" : m.round == 'c' ? "COMPATIBLE" : "NEAREST";
}

void wrun_f_answer(struct statement *s, struct item item) {
  if (item.type == CHARACTER) {
    const char *answer = word(s);
    if (answer) wrun_f_set_string(item, answer, strlen(answer));
  } else if (s->unit || !asks(s, "newunit")) {
    wrun_f_set_integer(item, number(s));
  }
}
