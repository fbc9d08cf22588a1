//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const postgresPassword = "hunter2"

// A postgresCluster is a server of one test's own, on loopback.
type postgresCluster struct {
	programs, dir string
	port          int
	owner         *syscall.Credential // nil unless we are root, whom initdb refuses
	server        *exec.Cmd
}

// startPostgres starts a server whose settings all differ from those that shape
// a canonical value.
func startPostgres(t *testing.T) *postgresCluster {
	t.Helper()
	c := &postgresCluster{programs: postgresPrograms(t), port: postgresPort(t)}
	var err error
	c.dir, err = os.MkdirTemp("", "seedpipe-postgres-") //nolint:usetesting // Another user cannot enter t.TempDir.
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(c.dir) })
	must(t, os.WriteFile(filepath.Join(c.dir, "password"), []byte(postgresPassword), 0o644))
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		must(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		must(t, os.Chown(c.dir, uid, gid))
	}
	if out, err := c.command("initdb", "data", "--username=owner", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v: %s", err, out)
	}
	c.server = c.command("postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", strconv.Itoa(c.port), "--unix_socket_directories=",
		"--TimeZone=Asia/Tokyo", "--DateStyle=German", "--IntervalStyle=iso_8601", "--extra_float_digits=-3", "--bytea_output=escape")
	must(t, c.server.Start())
	t.Cleanup(c.crash)
	for deadline := time.Now().Add(time.Minute); c.psql("postgres", "SELECT").Run() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("PostgreSQL did not start")
		}
	}
	return c
}

// postgresPrograms finds the server's programs, which Debian keeps off the PATH.
func postgresPrograms(t *testing.T) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if initdb, err := exec.LookPath("initdb"); err == nil {
		found = append(found, initdb)
	}
	if len(found) == 0 {
		missing(t, "PostgreSQL (initdb)")
	}
	return filepath.Dir(found[0])
}

func postgresPort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (c *postgresCluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.programs, program), args...)
	cmd.Dir, cmd.Env = c.dir, []string{"PGCLIENTENCODING=UTF8", "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: c.owner}
	return cmd
}

func (c *postgresCluster) url(database string) string {
	return fmt.Sprintf("postgres://owner:%s@127.0.0.1:%d/%s", postgresPassword, c.port, database)
}

func (c *postgresCluster) psql(database, sql string) *exec.Cmd {
	return c.command("psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--command", sql, c.url(database))
}

func (c *postgresCluster) exec(t *testing.T, database, sql string) string {
	t.Helper()
	out, err := c.psql(database, sql).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// database creates a database, runs sql in it and returns its URL.
func (c *postgresCluster) database(t *testing.T, name, sql string) string {
	t.Helper()
	c.exec(t, "postgres", "CREATE DATABASE "+name)
	c.exec(t, name, sql)
	return c.url(name)
}

// waitForSleep returns when a query in the database has reached pg_sleep.
func (c *postgresCluster) waitForSleep(t *testing.T, database string) {
	t.Helper()
	query := "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
	for deadline := time.Now().Add(time.Minute); c.exec(t, database, query) == "0"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the query did not start")
		}
	}
}

// crash ends the server without a shutdown. Once it has ended, it does nothing.
func (c *postgresCluster) crash() {
	if c.server.Process.Signal(syscall.SIGQUIT) == nil {
		_ = c.server.Wait()
	}
}
