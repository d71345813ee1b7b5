//go:build unix

package rest_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lotse-mcp/lotse/internal/testenv"
)

// giteaServer is a real Gitea on loopback, with its outbound features off.
type giteaServer struct {
	url, token string
}

const giteaConfig = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
`

// giteaPNG is one pixel.
const giteaPNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

// giteaUp starts a Gitea whose repository acme/shop has 120 issues, a nested file and a PNG.
func giteaUp(t testing.TB) *giteaServer {
	t.Helper()
	program, err := os.ReadFile(testenv.Path(".tools/gitea/bin/gitea"))
	if err != nil {
		testenv.Missing(t, "needs Gitea; .ci/install installs it")
	}
	// Gitea refuses root. So it may run as nobody, from a folder that nobody can reach.
	dir, err := os.MkdirTemp("", "gitea")
	giteaMust(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	giteaMust(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	config, binary := filepath.Join(dir, "app.ini"), filepath.Join(dir, "gitea")
	giteaMust(t, os.WriteFile(binary, program, 0o755))
	giteaMust(t, os.WriteFile(config, fmt.Appendf(nil, giteaConfig, dir, port), 0o600))
	attributes := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		const nobody = 65534
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		giteaMust(t, os.Chown(dir, nobody, nobody))
		giteaMust(t, os.Chown(config, nobody, nobody))
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(binary, append([]string{"--work-path", dir, "--config", config}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.Env = dir, attributes, []string{"HOME=" + dir, "USER=gitea", "PATH=/usr/local/bin:/usr/bin:/bin"}
		return cmd
	}
	var output []byte
	for _, step := range []string{
		"migrate",
		"admin user create --admin --username boss --email boss@example.test --random-password --must-change-password=false",
		"admin user generate-access-token --username boss --token-name agent --scopes all --raw",
	} {
		if output, err = command(strings.Fields(step)...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", step, err, output)
		}
	}
	words := strings.Fields(string(output))
	g := &giteaServer{url: fmt.Sprintf("http://127.0.0.1:%d", port), token: words[len(words)-1]}

	web := command("web")
	giteaMust(t, listener.Close())
	giteaMust(t, web.Start())
	t.Cleanup(func() {
		_ = web.Process.Kill()
		_ = web.Wait()
	})
	g.awaitStart(t)
	g.seed(t)
	return g
}

func (g *giteaServer) awaitStart(t testing.TB) {
	t.Helper()
	for range 600 {
		if response, err := http.Get(g.url + "/api/healthz"); err == nil {
			giteaMust(t, response.Body.Close())
			return
		}
		time.Sleep(200 * time.Millisecond)
	}
	t.Fatal("Gitea did not start")
}

func (g *giteaServer) seed(t testing.TB) {
	t.Helper()
	type object = map[string]any
	const shop = "/repos/acme/shop"
	g.api(t, "POST", "/orgs", object{"username": "acme"})
	g.api(t, "POST", "/orgs/acme/repos", object{"name": "shop", "private": true, "auto_init": true, "default_branch": "main"})
	for _, label := range []string{"bug", "feature"} {
		g.api(t, "POST", shop+"/labels", object{"name": label, "color": "#ee0701"})
	}
	for n := 1; n <= 120; n++ {
		g.api(t, "POST", shop+"/issues", object{
			"title": fmt.Sprintf("Checkout fails for order %d", n), "body": fmt.Sprintf("Steps: add item, pay, see error %d.", n),
			"labels": []int{n%2 + 1}, "assignees": []string{"boss"},
		})
	}
	g.api(t, "POST", shop+"/contents/src/app/main.go", object{"content": base64.StdEncoding.EncodeToString([]byte("package main\n"))})
	g.api(t, "POST", shop+"/contents/logo.png", object{"content": giteaPNG})
}

// api calls Gitea directly, past Lotse.
func (g *giteaServer) api(t testing.TB, method, path string, body any) []byte {
	t.Helper()
	text, err := json.Marshal(body)
	giteaMust(t, err)
	request, err := http.NewRequest(method, g.url+"/api/v1"+path, bytes.NewReader(text))
	giteaMust(t, err)
	request.Header = http.Header{"Authorization": {"token " + g.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	giteaMust(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode > 299 {
		t.Fatalf("%s %s: %s %s %v", method, path, response.Status, answer, err)
	}
	return answer
}

func giteaMust(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
