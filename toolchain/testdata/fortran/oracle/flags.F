! flags: -fdefault-real-8 -fdefault-double-8 -fno-automatic -fbackslash -ffixed-line-length-100 -fconvert=big-endian -std=legacy -DSTART=40 -O1
C     The flags that change what a program means, in the style of the programs that need them.
      BLOCK DATA SETUP
      COMMON /STATE/ SCALE, NAMES(2)
      DATA SCALE, NAMES /0.1, 4HABCD, 4HEFGH/
      END

      SUBROUTINE TICK(FIRST)
      LOGICAL FIRST
      COMMON KOUNT
      IF (FIRST) KEPT = START
      KEPT = KEPT + 1
      KOUNT = KEPT
      END

      PROGRAM FLAGS
      COMMON /STATE/ SCALE, NAMES(2)
      COMMON KOUNT, LATER(100)
      INTEGER*1 BYTES(12)
      INTEGER HALVES(2)
      EQUIVALENCE (X, HALVES)
      SQUARE(Y) = Y*Y
      CALL TICK(.TRUE.)
      PRINT *, KIND(SCALE), KIND(1D0), SQUARE(SCALE), LEN('A\nB'),                   1.0/3
      CALL TICK(.FALSE.)
      X = 1
      WRITE (*, 10) KOUNT, LATER(100), NAMES, HALVES
   10 FORMAT (2I4, 1X, 2A4, 2Z9)
      OPEN (7, FILE='order', FORM='UNFORMATTED')
      WRITE (7) 258
      CLOSE (7)
      OPEN (7, FILE='order', ACCESS='STREAM')
      READ (7) BYTES
      PRINT *, BYTES
      IF (KOUNT - 42) 20, 30, 20
   20 STOP 1
   30 END
