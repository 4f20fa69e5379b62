package binding

import "wrun/host/internal/job"

// Calls returns the place at which the rank first made each MPI call, or nil unless the job lists them.
func (r *Rank) Calls() map[string]string {
	if r.made == nil {
		return nil
	}
	places := make(map[string]string, len(r.made))
	for c, site := range r.made {
		places[c.Name] = r.guest.Place(site)
	}
	return places
}

func (r *Rank) noteCall(c *call) {
	if _, known := r.made[c]; !known {
		r.made[c] = r.guest.Site()
	}
}

// callSites holds where each call was first made.
type callSites map[*call]job.Site

// TakeBytes returns how many bytes of buffers the rank's calls have named since it was last asked.
func (r *Rank) TakeBytes() int {
	named := r.named
	r.named = 0
	return named
}
