package wasi

import (
	"errors"
	"syscall"
)

// errno is an error number of WASI. Helpers fail the call that they serve by panicking with one.
type errno uint16

const (
	success    errno = 0
	errAccess  errno = 2
	errBadF    errno = 8
	errFault   errno = 21
	errInval   errno = 28
	errIO      errno = 29
	errIsDir   errno = 31
	errLoop    errno = 32
	errMFile   errno = 33
	errTooLong errno = 37
	errNoEnt   errno = 44
	errNotDir  errno = 54
	errNotSock errno = 57
	errNotSup  errno = 58
	errPerm    errno = 63
	errSPipe   errno = 70
)

var hostErrnos = map[syscall.Errno]errno{
	syscall.EACCES: errAccess, syscall.EAGAIN: 6, syscall.EBADF: errBadF, syscall.EBUSY: 10, syscall.EDQUOT: 19,
	syscall.EEXIST: 20, syscall.EFBIG: 22, syscall.EINTR: 27, syscall.EINVAL: errInval, syscall.EISDIR: errIsDir,
	syscall.ELOOP: errLoop, syscall.EMFILE: errMFile, syscall.EMLINK: 34, syscall.ENAMETOOLONG: errTooLong,
	syscall.ENFILE: 41, syscall.ENOENT: errNoEnt, syscall.ENOMEM: 48, syscall.ENOSPC: 51, syscall.ENOTDIR: errNotDir,
	syscall.ENOTEMPTY: 55, syscall.ENOTSUP: errNotSup, syscall.ENXIO: 60, syscall.EOVERFLOW: 61,
	syscall.EPERM: errPerm, syscall.EROFS: 69, syscall.ESPIPE: errSPipe, syscall.ETXTBSY: 74, syscall.EXDEV: 75,
}

func toErrno(err error) errno {
	if err == nil {
		return success
	}
	number, _ := errors.AsType[syscall.Errno](err)
	if e, ok := hostErrnos[number]; ok {
		return e
	}
	return errIO
}

// check fails the current call if err is not nil.
func check(err error) {
	if err != nil {
		panic(toErrno(err))
	}
}
