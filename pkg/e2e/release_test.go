package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// newCheckout returns a box that holds a fresh git repository of the sources, and its commit.
func newCheckout(t *testing.T) (*box, string) {
	need(t, "make", "git")
	if raceEnabled {
		t.Skip("make builds without the race detector")
	}
	b := newBox(t)
	b.env = append(os.Environ(), "MAKEFLAGS=", "GIT_CONFIG_GLOBAL="+os.DevNull)
	commit := b.run("sh", "-ec", `
		tar -C "$0" --exclude node_modules -cf - Makefile README.md go.mod go.sum .gitignore cmd docs pkg skills testdata/demo | tar -xf -
		git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test; git rev-parse --short HEAD`, repo)
	return b, strings.TrimSpace(commit.exits(0).stdout)
}

func TestReleaseRunsTheMainJobInstalledAndUnpacked(t *testing.T) {
	b, commit := newCheckout(t)
	name := "seedpipe-" + commit + "-" + runtime.GOOS + "-" + runtime.GOARCH
	b.makeTarget("install", "PREFIX="+b.path("my prefix"))
	b.makeTarget("dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	b.sh("cd dist && { sha256sum -c SHA256SUMS || shasum -a 256 -c SHA256SUMS; } && tar -xzf " + name + ".tar.gz").exits(0)
	contains(t, b.read("dist/"+name+"/skills/seedpipe/SKILL.md"), "name: seedpipe")
	for _, dir := range []string{"my prefix/bin", "dist/" + name} {
		bare := "env -i PATH='" + b.path(dir) + "' "
		for _, tool := range sixTools {
			b.sh(bare + tool + " --version").exits(0).prints(commit)
		}
		b.sh(bare + "fprint testdata/demo/kernel.jsonl testdata/demo/deployed.csv | " + bare + "coherent").exits(1).prints(`["T-0412","T-1677"]`)
	}
	b.makeTarget("uninstall", "PREFIX="+b.path("my prefix"))
	equal(t, b.sh("find 'my prefix' -type f").stdout, "")
}

// makeTarget has no time limit, unlike run, because it may compile every dependency.
func (b *box) makeTarget(args ...string) {
	cmd := exec.CommandContext(b.t.Context(), "make", args...)
	cmd.Dir, cmd.Env = b.dir, b.env
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("make %s: %v\n%s", args, err, out)
	}
}
