#include "textflag.h"

// ADD_LOOP adds CX bytes at SI to those at DI, 128 at a time.
#define ADD_LOOP(ADD) \
loop: \
	VMOVDQU (DI), Y0; \
	VMOVDQU 32(DI), Y1; \
	VMOVDQU 64(DI), Y2; \
	VMOVDQU 96(DI), Y3; \
	ADD (SI), Y0, Y0; \
	ADD 32(SI), Y1, Y1; \
	ADD 64(SI), Y2, Y2; \
	ADD 96(SI), Y3, Y3; \
	VMOVDQU Y0, (DI); \
	VMOVDQU Y1, 32(DI); \
	VMOVDQU Y2, 64(DI); \
	VMOVDQU Y3, 96(DI); \
	ADDQ $128, DI; \
	ADDQ $128, SI; \
	SUBQ $128, CX; \
	JGT loop; \
	VZEROUPPER

// func addInt8AVX2(inout, in *byte, n int)
TEXT ·addInt8AVX2(SB), NOSPLIT, $0-24
	MOVQ inout+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX
	ADD_LOOP(VPADDB)
	RET

// func addInt16AVX2(inout, in *byte, n int)
TEXT ·addInt16AVX2(SB), NOSPLIT, $0-24
	MOVQ inout+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX
	ADD_LOOP(VPADDW)
	RET

// func addInt32AVX2(inout, in *byte, n int)
TEXT ·addInt32AVX2(SB), NOSPLIT, $0-24
	MOVQ inout+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX
	ADD_LOOP(VPADDD)
	RET

// func addInt64AVX2(inout, in *byte, n int)
TEXT ·addInt64AVX2(SB), NOSPLIT, $0-24
	MOVQ inout+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX
	ADD_LOOP(VPADDQ)
	RET

// func addFloat32AVX2(inout, in *byte, n int)
TEXT ·addFloat32AVX2(SB), NOSPLIT, $0-24
	MOVQ inout+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX
	ADD_LOOP(VADDPS)
	RET

// func addFloat64AVX2(inout, in *byte, n int)
TEXT ·addFloat64AVX2(SB), NOSPLIT, $0-24
	MOVQ inout+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX
	ADD_LOOP(VADDPD)
	RET
