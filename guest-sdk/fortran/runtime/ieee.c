/* The floating-point environment. WebAssembly has none: no flag is raised, no exception halts, and underflow
 * is gradual. flang answers IEEE_SUPPORT_FLAG and its kin for x86 while it compiles, so a program cannot find
 * that out. It is stopped if it asks for another mode, and does not link if it calls IEEE_GET_FLAG. */
#include "command.h"

uint32_t RUNTIME(MapException)(uint32_t flags) { return flags; }

/* flang's code raises flags in intrinsics such as NEAREST. As they cannot be read, they need not be kept. */
void RUNTIME(feraiseexcept)(UNUSED uint32_t flags) {}
void RUNTIME(feclearexcept)(UNUSED uint32_t flags) {}

uint32_t RUNTIME(fegetexcept)(void) { return 0; }
void RUNTIME(fedisableexcept)(UNUSED uint32_t flags) {}

void RUNTIME(feenableexcept)(UNUSED uint32_t flags) {
  wrun_f_trap("IEEE_SET_HALTING_MODE: WebAssembly cannot halt on an exception");
}

bool RUNTIME(GetUnderflowMode)(void) { return true; }

void RUNTIME(SetUnderflowMode)(bool gradual) {
  if (!gradual)
    wrun_f_trap("IEEE_SET_UNDERFLOW_MODE: WebAssembly has only gradual underflow");
}

/* flang's code saves and restores the modes with these functions of glibc's, which musl lacks. */
EXTENSION int fegetexcept(void) { return 0; }
EXTENSION int fedisableexcept(UNUSED int flags) { return 0; }
EXTENSION int feenableexcept(int flags) { return flags == 0 ? 0 : -1; }
EXTENSION int fegetmode(UNUSED void *modes) { return 0; }
EXTENSION int fesetmode(UNUSED const void *modes) { return 0; }
