package job

// Refusal is an error that a module is to blame for: it is broken, past a limit, or needs what wrun does not have.
type Refusal struct{ Err error }

func (r *Refusal) Error() string { return r.Err.Error() }

func (r *Refusal) Unwrap() error { return r.Err }
