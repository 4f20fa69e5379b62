package binding

import "wrun/host/internal/job"

// callLister is the hook of a job that lists its calls. It notes where each was first made.
type callLister struct {
	hook
	r     *Rank
	sites map[string]job.Site
}

func (l *callLister) entering() {
	l.note(l.r.call.Name)
	l.hook.entering()
}

func (l *callLister) matchingAny(wildcard string) { l.note(wildcard) }

func (l *callLister) note(name string) {
	if _, known := l.sites[name]; !known {
		l.sites[name] = l.r.guest.Site()
	}
}

// Calls returns the place at which the rank first made each MPI call, or nil unless the job lists them.
func (r *Rank) Calls() map[string]string {
	if r.lister == nil {
		return nil
	}
	places := make(map[string]string, len(r.lister.sites))
	for name, site := range r.lister.sites {
		places[name] = r.guest.Place(site)
	}
	return places
}
