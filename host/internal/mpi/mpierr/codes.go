package mpierr

import "wrun/abi"

// MaxCodes is how many classes and codes one rank may have added at a time.
const MaxCodes = 1 << 16

// Codes is the error classes and codes that one rank knows: the standard's, and those that it has added.
type Codes struct {
	added []userCode // from MPI_ERR_LASTCODE + 1 on
	free  []int
}

type userCode struct {
	class   int // itself for a class; 0 once removed
	text    string
	hasText bool
	members int // the codes of a class
}

func (c *Codes) find(code int) *userCode {
	if i := code - abi.ErrLastcode - 1; i >= 0 && i < len(c.added) && c.added[i].class != 0 {
		return &c.added[i]
	}
	return nil
}

func (c *Codes) get(code int) (*userCode, error) {
	if user := c.find(code); user != nil {
		return user, nil
	}
	return nil, New(abi.ErrArg, "%d is no error class or code that this rank has added", code)
}

// Last returns the value of MPI_LASTUSEDCODE: no class or code is larger.
func (c *Codes) Last() int { return abi.ErrLastcode + len(c.added) }

// Class returns the class of a code.
func (c *Codes) Class(code int) (int, error) {
	if user := c.find(code); user != nil {
		return user.class, nil
	} else if _, ok := meanings[code]; !ok {
		return 0, New(abi.ErrArg, "%d is no error code", code)
	}
	return code, nil
}

// Text describes a code. One of the user's has no text until it is given one.
func (c *Codes) Text(code int) (string, error) {
	if user := c.find(code); user != nil {
		return user.text, nil
	}
	_, err := c.Class(code)
	return abi.ErrorClassName(code) + ": " + meanings[code], err
}

// AddClass returns a new class.
func (c *Codes) AddClass() (int, error) {
	if len(c.free) == 0 {
		if len(c.added) == MaxCodes {
			return 0, New(abi.ErrNoMem, "this rank has added %d error classes and codes, which is the limit", MaxCodes)
		}
		c.added = append(c.added, userCode{})
		c.free = append(c.free, c.Last())
	}
	code := c.free[len(c.free)-1]
	c.free = c.free[:len(c.free)-1]
	c.added[code-abi.ErrLastcode-1].class = code
	return code, nil
}

// AddCode returns a new code of a class.
func (c *Codes) AddCode(class int) (int, error) {
	if own, err := c.Class(class); err != nil || own != class || class == abi.Success {
		return 0, New(abi.ErrArg, "%d is no error class", class)
	}
	code, err := c.AddClass()
	if err != nil {
		return 0, err
	}
	c.find(code).class = class
	if parent := c.find(class); parent != nil {
		parent.members++
	}
	return code, nil
}

// SetText gives one of the user's classes or codes a text.
func (c *Codes) SetText(code int, text string) error {
	user, err := c.get(code)
	if err != nil {
		return err
	} else if len(text) >= abi.MaxErrorString {
		return New(abi.ErrArg, "the string has %d characters, and MPI_MAX_ERROR_STRING allows %d", len(text), abi.MaxErrorString-1)
	}
	user.text = text
	user.hasText = true
	return nil
}

// RemoveText undoes SetText.
func (c *Codes) RemoveText(code int) error {
	user, err := c.get(code)
	if err != nil {
		return err
	} else if !user.hasText {
		return New(abi.ErrArg, "the error code %d has no string", code)
	}
	user.text = ""
	user.hasText = false
	return nil
}

// Remove undoes AddClass if isClass, and else AddCode.
func (c *Codes) Remove(code int, isClass bool) error {
	user, err := c.get(code)
	switch {
	case err != nil:
		return err
	case isClass != (user.class == code):
		return New(abi.ErrArg, "%d has the class %d: classes and codes are removed by different calls", code, user.class)
	case user.hasText || user.members > 0:
		return New(abi.ErrArg, "%d still has a string or codes: remove them first", code)
	}
	if parent := c.find(user.class); parent != nil {
		parent.members--
	}
	*user = userCode{}
	c.free = append(c.free, code)
	return nil
}
