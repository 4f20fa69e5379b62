package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode"
)

const (
	magic  = "\x00asm"
	header = magic + "\x01\x00\x00\x00"
)

// otherFormats are files that people pass by mistake, by their first bytes.
var otherFormats = []struct{ prefix, what string }{
	{"\x7fELF", "a native Linux executable or object; build it from source with wrun cc"},
	{"\xcf\xfa\xed\xfe", "a native macOS executable or object; build it from source with wrun cc"},
	{"\xca\xfe\xba\xbe", "a native macOS executable or a Java class"},
	{"MZ", "a native Windows executable; build it from source with wrun cc"},
	{"!<arch>\n", "a library archive; link it into a program with wrun cc"},
	{"BC\xc0\xde", "LLVM bitcode; link it into a program with wrun cc"},
	{"PK\x03\x04", "a zip archive"},
	{"\x1f\x8b", "a gzip archive"},
	{"#!", "a script"},
	{"(module", "WebAssembly text; convert it with wat2wasm"},
	{"\xff\xfe", "a text file"},
	{"\xfe\xff", "a text file"},
}

// checkHeader says what data is, if it does not start as a module does.
func checkHeader(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("not a WebAssembly module: the file is empty")
	case bytes.HasPrefix(data, []byte(header)):
		return nil
	case bytes.HasPrefix([]byte(header), data):
		return errors.New("truncated WebAssembly module: the file ends inside its header")
	case bytes.HasPrefix(data, []byte(magic)) && len(data) >= len(header):
		const componentLayer = 1
		if binary.LittleEndian.Uint16(data[6:]) == componentLayer {
			return errors.New("a WebAssembly component, not a module; build it for wasip1")
		}
		return fmt.Errorf("unknown WebAssembly version %d", binary.LittleEndian.Uint32(data[4:]))
	}
	for _, f := range otherFormats {
		if bytes.HasPrefix(data, []byte(f.prefix)) {
			return fmt.Errorf("not a WebAssembly module: it is %s", f.what)
		}
	}
	if !bytes.ContainsFunc(data[:min(len(data), 512)], func(c rune) bool { return c < ' ' && !unicode.IsSpace(c) }) {
		return errors.New("not a WebAssembly module: it is a text file")
	}
	return errors.New("not a WebAssembly module")
}
