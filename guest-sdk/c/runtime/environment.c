/* The getenv that programs call. The library's own lookups, such as of LANG and TZ, go straight to musl's. */
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

/* If the user has set the variable and not passed it on, the host tells them. */
__attribute__((import_module("wrun_sandbox_1"), import_name("variable_missing"))) int variable_missing(wasi_pointer name, uint32_t length);

WEAK char *wrun_getenv(const char *name) {
  char *value = getenv(name);
  if (!value) variable_missing(for_host(name), strlen(name));
  return value;
}
