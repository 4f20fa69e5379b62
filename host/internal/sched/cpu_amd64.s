#include "textflag.h"

TEXT ·pause(SB), NOSPLIT, $0-0
	PAUSE
	RET

TEXT ·readTicks(SB), NOSPLIT, $0-8
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET
