/* Standard output. It is line-buffered, so that lines keep the order that MPI gives them and appear at once.
 * A rank that prints much leaves its lines in an outbox, which the host collects. docs/abi.md describes that. */
#include "stdio_impl.h"

#include <stdlib.h>

#include "../runtime/descriptors.h"
#include "bytes.h"

enum { OUTBOX_CAPACITY = 16384 };

struct outbox {
  volatile int descriptor; /* whose writes the host admits here; 0 for none */
  volatile uint32_t start; /* of what the host has yet to collect */
  volatile uint32_t end;
  uint32_t unused;
  char bytes[OUTBOX_CAPACITY];
};

static struct outbox *outbox;

__attribute__((export_name("wrun_outbox"))) struct outbox *wrun_outbox(void) {
  outbox = calloc(1, sizeof *outbox);
  return outbox;
}

/* Writes what a stream has buffered, and then `text`. This replaces musl's, which ends line buffering unless the
 * stream is a terminal. */
size_t __stdout_write(FILE *file, const unsigned char *text, size_t length) {
  struct outbox *box = outbox;
  if (!box || box->descriptor == 0 || box->descriptor != wrun_host_descriptor(file->fd))
    return __stdio_write(file, text, length);
  if (box->start == box->end) {
    box->end = 0;
    box->start = 0;
  }
  size_t end = box->end;
  size_t buffered = (size_t)(file->wpos - file->wbase);
  if (end + buffered + length > OUTBOX_CAPACITY)
    return __stdio_write(file, text, length);
  copy_bytes(box->bytes + end, (const char *)file->wbase, buffered);
  copy_bytes(box->bytes + end + buffered, (const char *)text, length);
  /* The host can stop a rank at a call or in a loop, and then flushes its streams. With neither between these
   * stores, nothing is printed twice. */
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  box->end = (uint32_t)(end + buffered + length);
  file->wbase = file->buf;
  file->wpos = file->buf;
  file->wend = file->buf + file->buf_size;
  return length;
}

/* As with glibc at a terminal, a prompt is shown before the program waits for the answer. */
static size_t read_after_prompt(FILE *file, unsigned char *to, size_t length) {
  if (stdout->lbf != EOF && stdout->wpos != stdout->wbase)
    fflush(stdout);
  return __stdio_read(file, to, length);
}

__attribute__((constructor(100))) static void show_prompts(void) { stdin->read = read_after_prompt; }
