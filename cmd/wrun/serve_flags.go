package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"wrun/serve"
)

const serveUsage = `wrun serve lets people write and run MPI programs in a browser.

Usage:
  wrun serve [flags]           a playground for yourself
  wrun serve [flags] COURSE    a folder of exercises, for a class

It prints a link to open. A teacher's link leads to the roster, where students get theirs.

Examples:
  wrun serve
  wrun serve exercises --data class --proxy https://mpi.example.edu
  wrun serve --data class --backup monday.db

Flags:
`

// serveOptions is the command line of wrun serve.
type serveOptions struct {
	serve.Options
	address                                 *net.TCPAddr
	listen, proxy, certificate, key, backup string
	help                                    bool
}

func (o *serveOptions) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("wrun serve", pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&o.listen, "listen", "127.0.0.1:7447", "listen on `ADDRESS` (default: 127.0.0.1:7447); beyond loopback needs TLS or a proxy")
	f.StringVar(&o.Data, "data", "", "keep the database in `DIR` (default: in ~/.local/share/wrun-serve)")
	f.StringVar(&o.certificate, "tls-cert", "", "serve HTTPS with the certificates in `FILE`")
	f.StringVar(&o.key, "tls-key", "", "and the key in `FILE`")
	f.StringVar(&o.proxy, "proxy", "", "browsers come through a proxy at `URL`")
	f.StringVar(&o.backup, "backup", "", "copy the database to `FILE` and end; a server may be running")
	f.StringVar(&o.Grading.BuildUser, "build-user", "", "run compilers as `USER`; for root where there is no Landlock")
	f.BoolVar(&o.Grading.Unconfined, "no-confine", false, "leave Landlock and seccomp off; only for the playground")
	f.BoolVarP(&o.help, "help", "h", false, "print this")
	return f
}

func parseServe(args []string) (o *serveOptions, err error) {
	o = new(serveOptions)
	f := o.flags()
	if err := f.Parse(args); err != nil {
		return nil, fmt.Errorf("%w; see wrun serve --help", err)
	}
	o.Course = f.Arg(0)
	switch {
	case o.help:
		return o, nil
	case f.NArg() > 1:
		return nil, errors.New("wrun serve takes one course: the folder that holds the exercises")
	case (o.certificate == "") != (o.key == ""):
		return nil, errors.New("--tls-cert and --tls-key go together")
	case o.Grading.Unconfined && o.Course != "":
		return nil, errors.New("with --no-confine a student could #include the solutions, so it is only for the playground")
	}
	if o.address, err = net.ResolveTCPAddr("tcp", o.listen); err != nil {
		return nil, fmt.Errorf("--listen takes HOST:PORT or :PORT: %w", err)
	}
	if !o.address.IP.IsLoopback() && o.certificate == "" && o.proxy == "" {
		return nil, fmt.Errorf("on %s, links and work would cross the network in the clear: add --tls-cert and --tls-key, or name a proxy that does TLS with --proxy", o.listen)
	}
	if o.proxy != "" {
		if o.Proxy, err = parseProxy(o.proxy); err != nil {
			return nil, err
		}
	}
	if o.Data == "" {
		o.Data, err = defaultData(o.Course)
	}
	return o, err
}

func parseProxy(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.ToLower(text), "/"))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return nil, fmt.Errorf("--proxy takes the address that browsers use, with no path, such as https://mpi.example.edu; not %q", text)
	}
	return u, nil
}

// defaultData goes by a course's whole path, so that two courses never share a class.
func defaultData(course string) (string, error) {
	name := "playground"
	if course != "" {
		whole, err := filepath.Abs(course)
		if err != nil {
			return "", err
		}
		name = fmt.Sprintf("%s-%.4x", filepath.Base(whole), sha256.Sum256([]byte(whole)))
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "wrun-serve", name), err
}
