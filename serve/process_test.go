package serve_test

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// process is the command wrun serve.
type process struct {
	*exec.Cmd
	link string
}

func startProcess(t testing.TB, args ...string) process {
	t.Helper()
	p := process{Cmd: exec.Command(wrun, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)}
	p.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	p.Stderr = t.Output()
	out, err := p.StdoutPipe()
	check(t, err)
	check(t, p.Start())
	t.Cleanup(func() { p.end(os.Interrupt) })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if words := strings.Fields(lines.Text()); strings.Contains(lines.Text(), "/join/") {
			p.link = words[len(words)-1]
			return p
		}
	}
	t.Fatal("wrun serve printed no link")
	return p
}

func (p process) end(signal os.Signal) {
	_ = p.Process.Signal(signal) // it may have ended
	_ = p.Wait()
}

func (p process) address() string { return strings.Split(p.link, "/")[2] }

func TestKilled(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	p := startProcess(t, course, "--data", data)
	teacher := join(t, p.link)
	for i := range 4 {
		teacher.enrol(fmt.Sprint("Student ", i)).expect(http.StatusOK, "POST "+sum+"/submissions", submission("a", solution(t)+"// new to the cache: "+rand.Text()))
	}
	p.end(os.Kill)
	startProcess(t, course, "--data", data, "--listen", p.address())
	teacher.await("/api/class", allDone)
	const marks = "Student 0,,,10,\nStudent 1,,,10,\nStudent 2,,,10,\nStudent 3,,,10,\n"
	teacher.get("/marks.csv", marks)

	restored := t.TempDir()
	refused(t, "another wrun serve is using", course, "--data", data)
	check(t, exec.Command(wrun, "serve", "--data", data, "--backup", filepath.Join(restored, "wrun.db")).Run())
	refused(t, "file exists", "--data", data, "--backup", filepath.Join(restored, "wrun.db"))
	join(t, startProcess(t, course, "--data", restored).link).get("/marks.csv", marks)
}

func refused(t *testing.T, want string, args ...string) {
	t.Helper()
	said, err := exec.Command(wrun, append([]string{"serve"}, args...)...).CombinedOutput()
	if err == nil || !strings.Contains(string(said), want) {
		t.Errorf("wrun serve %s: %v: %s", args, err, said)
	}
}

func TestRefusedCommands(t *testing.T) {
	t.Parallel()
	refused(t, "in the clear", "--listen", ":0")
	refused(t, "go together", "--tls-cert", "x")
	refused(t, "with no path", "--proxy", "https://example.org/mpi")
	refused(t, "only for the playground", "--no-confine", course)
	refused(t, "is not a course", t.TempDir())
	refused(t, "nothing to back up", "--data", t.TempDir(), "--backup", "x")
}

// certify writes a new certificate and its key to a file, and returns a transport that trusts only that one.
func certify(t *testing.T, file string) *http.Transport {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...)
	check(t, os.WriteFile(file, both, 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(both)
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "both.pem")
	first := certify(t, file)
	p := startProcess(t, course, "--data", t.TempDir(), "--tls-cert", file, "--tls-key", file)
	teacher := joinBy(t, p.link, first)
	teacher.expect(http.StatusOK, "POST /api/students", "Ada", "https://"+p.address()+"/join/")
	teacher.expect(http.StatusOK, "POST "+sum+"/runs", settings("run", work(solution(t))), "sum 33")

	// A renewal that is half written leaves the old certificate in use, and a whole one replaces it.
	check(t, os.WriteFile(file, nil, 0o600))
	joinBy(t, p.link, first.Clone()).expect(http.StatusOK, "POST /api/students", "Bo", "/join/")
	joinBy(t, p.link, certify(t, file)).expect(http.StatusOK, "POST /api/students", "Cy", "/join/")
}

func TestProxy(t *testing.T) {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: free.Addr().String()}))
	defer proxy.Close()
	free.Close()
	p := startProcess(t, course, "--data", t.TempDir(), "--listen", free.Addr().String(), "--proxy", proxy.URL+"/")
	teacher := joinBy(t, p.link, proxy.Client().Transport)
	teacher.expect(http.StatusOK, "POST /api/students", "Ada", proxy.URL+"/join/")
	response, err := proxy.Client().Transport.RoundTrip(httptest.NewRequest(http.MethodGet, p.link, http.NoBody))
	check(t, err)
	response.Body.Close()
	if !response.Cookies()[0].Secure {
		t.Error("the cookie could be sent in the clear")
	}
}
