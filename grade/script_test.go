package grade_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs testdata/*.txtar against the command. A script has $COURSE, the condition [root], and:
//
//	zip FILE DIR      pack a folder's contents
func TestScripts(t *testing.T) {
	course, err := filepath.Abs("../examples/exercises")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, "COURSE="+course, "XDG_CACHE_HOME="+home, "HOME="+os.Getenv("HOME"),
				"WRUN_TOOLCHAIN="+os.Getenv("WRUN_TOOLCHAIN"), "PATH="+filepath.Join(home, "bin")+":"+e.Getenv("PATH"))
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "root" && os.Geteuid() == 0, nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"zip": func(ts *testscript.TestScript, _ bool, args []string) {
				file, err := os.Create(ts.MkAbs(args[0]))
				ts.Check(err)
				defer file.Close()
				archive := zip.NewWriter(file)
				ts.Check(archive.AddFS(os.DirFS(ts.MkAbs(args[1]))))
				ts.Check(archive.Close())
			},
		},
	})
}
