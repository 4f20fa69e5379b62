#pragma once
#include_next <stdlib.h>

/* For the results of system and pclose. */
#ifndef WEXITSTATUS
#define WEXITSTATUS(status) (((status) >> 8) & 0xff)
#define WIFEXITED(status) (((status) & 0x7f) == 0)
#endif
