package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"wrun/host"
)

// useAllocation takes from Slurm or PBS whatever the command line left open. It reports false if another process runs the job.
func useAllocation(ctx context.Context, o *options, job *host.Job) (isLauncher bool, err error) {
	c, pbsFile := &job.Cluster, os.Getenv("PBS_NODEFILE")
	switch {
	case c.Nodes > 0 || job.Machine != nil:
	case o.direct && !isTask(): // a native ./prog also stays where it was started
	case cmp.Or(os.Getenv("SLURM_JOB_NODELIST"), os.Getenv("SLURM_HET_SIZE")) != "":
		return useSlurm(ctx, job)
	case pbsFile != "" && len(c.Hosts) == 0:
		if err := readHostfile(c, pbsFile); err != nil {
			return false, fmt.Errorf("PBS_NODEFILE: %w", err)
		}
	}
	return true, nil
}
