package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"wrun/serve"
	"wrun/serve/page"
)

// serveCommand is wrun serve. An interrupt is its usual end.
func serveCommand(ctx context.Context, args []string) error {
	o, err := parseServe(args)
	switch {
	case err != nil:
		return usageError{err}
	case o.help:
		_, err := fmt.Print(serveUsage + flagHelp(new(serveOptions).flags()))
		return err
	case o.backup != "":
		return serve.Backup(o.Data, o.backup)
	}
	if o.Script, err = ensurePage(ctx); err != nil {
		return err
	}
	o.Log = log.New(os.Stderr, "wrun: ", log.LstdFlags|log.Lmsgprefix)
	server, err := serve.New(o.Options)
	if err != nil {
		return err
	}
	defer server.Close()
	listener, origin, err := o.open()
	if err != nil {
		return err
	}
	defer listener.Close()
	for _, mistake := range server.Mistakes() {
		fmt.Fprintln(os.Stderr, "wrun:", mistake)
	}
	fmt.Printf("Work is kept in %s\n", o.Data)
	switch link, err := server.OwnersLink(); {
	case err != nil: // on a full disk, those who are signed in can still see their work
		fmt.Printf("Serving %s, but there is no new link: %v\n", origin, err)
	case o.Course == "":
		fmt.Printf("Open the playground: %s%s\n", origin, link)
	default:
		fmt.Printf("The teacher's link, to keep secret: %s%s\n", origin, link)
	}
	return server.Serve(ctx, listener)
}

// open listens, and returns the address that browsers are to use.
func (o *serveOptions) open() (listener net.Listener, origin string, err error) {
	listener, err = net.Listen("tcp", o.address.String())
	if err != nil {
		return nil, "", fmt.Errorf("%w; --listen chooses another address", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	origin = "http://" + bound.String()
	if o.certificate != "" {
		files := &certificateFiles{certificate: o.certificate, key: o.key}
		pair, err := files.read(nil)
		if err != nil {
			listener.Close()
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: files.read, NextProtos: []string{"h2", "http/1.1"}})
		origin = "https://" + bound.String()
		if names := pair.Leaf.DNSNames; len(names) > 0 && !strings.Contains(names[0], "*") {
			origin = strings.TrimSuffix(fmt.Sprintf("https://%s:%d", names[0], bound.Port), ":443")
		}
	}
	if o.Proxy != nil {
		origin = o.Proxy.String()
	}
	return listener, origin, nil
}

// certificateFiles are read for each connection, because a term outlasts many certificates.
type certificateFiles struct {
	certificate, key string
	lastGood         atomic.Pointer[tls.Certificate]
}

// read returns the last good pair if the files are not one, as in the middle of a renewal.
func (f *certificateFiles) read(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
	if err == nil {
		f.lastGood.Store(&pair)
	}
	lastGood := f.lastGood.Load()
	if lastGood == nil {
		return nil, err
	}
	return lastGood, nil
}

// ensurePage returns the path of the page's script, and builds that if need be.
func ensurePage(ctx context.Context) (string, error) {
	script, isBuilt, err := page.Find()
	if err != nil || isBuilt {
		return script, err
	}
	fmt.Fprintln(os.Stderr, "wrun: building the editor of wrun serve")
	return script, page.Build(ctx, filepath.Dir(script))
}
