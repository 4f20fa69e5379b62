/* Operations on strings that other parts of the runtime use. */
#pragma once
#include <stddef.h>

/* Compares strings of a kind, the shorter padded with blanks, and returns -1, 0 or 1. Sizes are in bytes. */
int wrun_f_compare_strings(const char *a, size_t a_size, const char *b, size_t b_size, int kind);

/* LEN_TRIM of a default string. */
size_t wrun_f_trimmed_length(const char *string, size_t length);
