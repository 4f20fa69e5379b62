package binding

// spares holds the objects of a rank's finished requests, so that its next ones allocate nothing.
type spares struct {
	requests    freeList[request]
	transfers   freeList[transfer]
	collectives freeList[startedCollective]
	accesses    freeList[startedAccess]
}

// maxSpares bounds each list, since what it holds counts against no limit.
const maxSpares = 256

type freeList[T any] []*T

// get returns an object, which may still hold what its last user left there.
func (l *freeList[T]) get() *T {
	last := len(*l) - 1
	if last < 0 {
		return new(T)
	}
	object := (*l)[last]
	*l = (*l)[:last]
	return object
}

func (l *freeList[T]) put(object *T) {
	if len(*l) < maxSpares {
		*l = append(*l, object)
	}
}
