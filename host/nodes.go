package host

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"wrun/host/internal/cluster/launch"
	"wrun/host/internal/cluster/node"
	"wrun/host/internal/job"
	"wrun/host/internal/transport/wire"
)

// release is the version that a build without version control has.
const release = "0.1.0"

// Version identifies this build of wrun. Every node of a job must have the same.
func Version() string {
	const shortHash = 12
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return release + "+" + setting.Value[:min(len(setting.Value), shortHash)]
			}
		}
	}
	return release
}

// nodeVersion also tells apart builds that have no revision, but whose records differ.
func nodeVersion() string { return fmt.Sprintf("%s (wire %d)", Version(), wire.Version) }

// ServeNode makes this process a node of the job whose launcher holds the other ends of stdin and stdout.
// It takes over the working directory and GOMAXPROCS, and the process must exit when it returns.
func ServeNode(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	return launch.Serve(ctx, stdin, stdout, nodeVersion(), DefaultCacheDir())
}

// runOnNodes runs the job wherever its cluster says. The failure is nil if ctx ended the job.
func runOnNodes(ctx context.Context, j *Job, spec *job.Spec, out *output, series *node.Series) ([]job.Report, *job.Failure, error) {
	cluster := j.Cluster.on(j.Machine, len(spec.Placement))
	commands, err := cluster.place(spec)
	if err != nil {
		return nil, nil, err
	}
	if len(commands) == 0 {
		return runHere(ctx, j, spec, out, series)
	}
	return launch.Run(ctx, spec, launch.Config{
		Commands: commands, Binding: j.Cluster.binding(), Version: nodeVersion(),
		CacheDir: j.CacheDir, Cores: j.Cores, Stdin: j.Stdin, Output: out.write, Notify: out.notify,
	})
}
