package binding

import "wrun/host/internal/job"

// callLister is the hook of a job that lists its calls. It notes where each was first made.
type callLister struct {
	hook
	r     *Rank
	sites map[*call]job.Site
}

func (l *callLister) entering() {
	if _, known := l.sites[l.r.call]; !known {
		l.sites[l.r.call] = l.r.guest.Site()
	}
	l.hook.entering()
}

// Calls returns the place at which the rank first made each MPI call, or nil unless the job lists them.
func (r *Rank) Calls() map[string]string {
	if r.lister == nil {
		return nil
	}
	places := make(map[string]string, len(r.lister.sites))
	for c, site := range r.lister.sites {
		places[c.Name] = r.guest.Place(site)
	}
	return places
}
