C     Storage and statements in the old style. gfortran passes this too.
      PROGRAM LEGACY
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      CHARACTER*4 WORDS(2)
      INTEGER GRID(2,3), FLAT(4), PAIR(2)
      COMPLEX*16 Z
      DIMENSION PARTS(2)
      COMMON /SHARED/ N, VALUES(2) /TEXT/ WORDS
      COMMON PAIR
      EQUIVALENCE (GRID(1,2), FLAT(1)), (Z, PARTS)
      DATA ((GRID(I,J), J=1,3), I=1,2) /1, 2, 3, 3*-1/, MASK /Z'FF'/
      THIRD = 1D0/3
      IF (N .NE. 5 . OR. VALUES(2) .NE. 2) STOP 'block data'
      IF (FLAT(3) .NE. 3 .OR. MASK .NE. 255) STOP 'equivalence'
      Z = (1D0, 2D0)
      IF (PARTS(2) .NE. 2) STOP 'equivalence of types'
      PAIR(2) = 0
      DO 10 I = 1, 2
      DO 10 J = 1, 2
   10 CALL COUNT(GRID, 2, (I))
      IF (PAIR(2) .NE. 14 .OR. WORDS(2) .NE. 'two') STOP 'common'
      CALL INNER
      PRINT '(A)', 'ok'
      CONTAINS
      SUBROUTINE INNER
      OTHER = 1D0/3
      IF (OTHER .NE. THIRD) STOP 'implicit types'
      END SUBROUTINE
      END

      SUBROUTINE COUNT(GRID, N, K)
      INTEGER GRID(N,*), CALLS
      CHARACTER*4 FIRST, SECOND, NAME
      COMMON /TEXT/ FIRST, SECOND // IGNORED, CALLS
      DATA KEPT /10/
      NEXT(I) = I + ISTEP
      ISTEP = 1
      KEPT = NEXT(KEPT)
      CALLS = KEPT + SUM(GRID(:,1))
      SECOND = NAME(N)
      K = 9
      END

      BLOCK DATA
      DOUBLE PRECISION A, B
      COMMON /SHARED/ N, A, B
      DATA N, A, B /5, 2*2/
      END

      CHARACTER*4 FUNCTION NAME(N)
      NAME = 'one'
      IF (N .EQ. 2) NAME = 'two'
      END
