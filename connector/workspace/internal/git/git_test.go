package git_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/bridge/files"
	"github.com/lotse-mcp/lotse/connector/workspace/internal/git"
	"github.com/lotse-mcp/lotse/internal/testenv"
	"github.com/lotse-mcp/lotse/lotsetest"
)

type args = lotsetest.Args

// repository is a folder that a shell script fills.
type repository struct {
	*testing.T
	dir string
}

func newRepository(t *testing.T, script string) repository {
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, "%s is not installed", program)
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{t, t.TempDir()}
	r.sh("git config --global user.name Test; git config --global user.email test@example.test; git init -qb main\n" + script)
	return r
}

func (r repository) sh(script string) {
	r.Helper()
	cmd := exec.Command("sh", "-ec", `commit() { git add -A; git commit -qm "$1"; }`+"\n"+script)
	cmd.Dir = r.dir
	if output, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%v\n%s", err, output)
	}
}

func (r repository) serve(folder string) *lotsetest.Server {
	roots, err := files.Open(filepath.Join(r.dir, folder))
	if err != nil {
		r.Fatal(err)
	}
	app := lotse.New("git", "0")
	app.OnClose(roots.Close)
	git.Declare(app, files.Fixed(roots))
	return lotsetest.New(r, app)
}

// want looks for each part, or for its absence if it begins with !.
func want(t *testing.T, result lotsetest.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(result.Text, bare) == absent {
			t.Errorf("want %s in %s", part, result.Text)
		}
	}
}

const changes = `
seq 20 > old; echo a > 'a b'; echo c > gone; echo s > run; printf '\0' > blob; printf 'gr\374n\n' > latin; commit first
git mv old new; echo b >> 'a b'; git add 'a b'; echo ü >> 'a b'; rm gone; chmod +x run; printf '\0\1' > blob; printf 'wei\337\n' >> latin
mkdir fresh; touch fresh/f`

func TestStatus(t *testing.T) {
	r := newRepository(t, "")
	s := r.serve(".")
	want(t, s.OK("git_status", nil), `{"branch":"main","clean":true}`)
	r.sh(changes + "\ngit branch up; git branch -qu up; git config status.showUntrackedFiles no")
	want(t, s.OK("git_status", nil), `"upstream":"up"`, `"clean":false`, `"untracked":["fresh/"]`, `{"path":"gone","change":"deleted"}`,
		`"staged":[{"path":"a b","change":"modified"},{"path":"new","change":"renamed","from":"old"}],"unstaged":[{"path":"a b"`)
	r.sh("commit second; git checkout -q up; echo x > 'a b'; commit other; git checkout -q main; git merge up || true")
	want(t, s.OK("git_status", nil), `"ahead":1,"behind":1,"operation":"merge"`, `"conflicts":["a b"]`)
	want(t, s.OK("git_diff", nil), "<<<<<<<")
	want(t, s.OK("git_diff", args{"staged": true}), `"change":"conflict"`)
}

func TestDiff(t *testing.T) {
	r := newRepository(t, "echo 1 > one; git add one")
	s := r.serve(".")
	want(t, s.OK("git_diff", nil), `{"path":"one","change":"added","added":1,"patch":"@@ -0,0 +1 @@\n+1"}`)
	r.sh(changes + "\ntouch one; git config color.ui always; git config diff.noprefix true")
	want(t, s.OK("git_diff", nil), `"patch":"@@ -1 +1,3 @@\n a\n+b\n+ü"`, `{"path":"new","change":"renamed","from":"old"}`,
		`"mode":"100644 to 100755"`, `"path":"blob","change":"modified","binary":true`, `grün\n+weiß`, `!"one"`, `{"path":"fresh/","change":"untracked"}`, `"total":7`)
	want(t, s.OK("git_diff", args{"staged": true, "context": 0}), `"patch":"@@ -1,0 +2 @@ a\n+b"`, "!gone")
	want(t, s.OK("git_diff", args{"path": "gone", "summary": true}), `[{"path":"gone","change":"deleted","removed":1}]`)
	r.sh("commit second")
	want(t, s.OK("git_diff", nil), `"data":[]`)
	want(t, s.OK("git_diff", args{"commit": "HEAD"}), "+ü", "!+20")
	want(t, s.OK("git_diff", args{"commit": "HEAD~"}), "+20")
	want(t, s.OK("git_diff", args{"against": "HEAD~...main"}), "+ü")
	s.Fails("InvalidArguments", "git_diff", args{"commit": "HEAD", "staged": true})
	for _, revision := range []string{"absent", "--output=made", "HEAD:one", "HEAD..--all"} {
		s.Fails("UnknownRevision", "git_diff", args{"against": revision})
		s.Fails("UnknownRevision", "git_log", args{"revision": revision})
	}
}

func TestAFileAndAFolderOfOneNameHaveTheirOwnPatches(t *testing.T) {
	r := newRepository(t, `echo was-a > a; mkdir b; echo in-b > b/f; seq 50 > c; commit first
		rm -r a b c; mkdir a c; echo in-a > a/f; echo now-b > b; seq 51 > c/moved; echo in-c > c/a; git add -A`)
	want(t, r.serve(".").OK("git_diff", args{"context": 0}), "!diff --git",
		`"patch":"@@ -1 +0,0 @@\n-was-a"`, `"patch":"@@ -0,0 +1 @@\n+now-b"`, `"from":"c","added":1,"patch":"@@ -50,0 +51 @@\n+51"`)
}

func TestAMistypedPathIsNotCalledUnchanged(t *testing.T) {
	s := newRepository(t, "echo a > gone; commit first; rm gone").serve(".")
	for _, tool := range []string{"git_status", "git_diff", "git_log"} {
		s.Fails("FileNotFound", tool, args{"path": "gnoe"})
		s.OK(tool, args{"path": "gone"})
	}
}

func TestGitsFolderIsNotWritten(t *testing.T) {
	for _, split := range []string{"true", "false"} {
		r := newRepository(t, "git config core.splitIndex "+split+"; echo a > same; commit first; touch -d 2001-01-01 same; cksum .git/*index* > ~/before")
		want(t, r.serve(".").OK("git_diff", nil), `"data":[]`)
		r.sh("cksum .git/*index* | diff ~/before -")
	}
}

func TestALongDiffComesWholeAndOnce(t *testing.T) {
	s := newRepository(t, "for i in $(seq 30); do seq $((i * 150)) > f$i; done; git add .").serve(".")
	data, answers := s.Whole(s.OK("git_diff", nil))
	lines := 0
	for _, item := range data.([]any) {
		lines += strings.Count(item.(args)["patch"].(string), "\n+")
	}
	if len(data.([]any)) != 30 || lines != 150*30*31/2 || len(answers) < 10 {
		t.Errorf("%d files with %d lines in %d answers", len(data.([]any)), lines, len(answers))
	}
}

func TestLog(t *testing.T) {
	r := newRepository(t, "")
	s := r.serve(".")
	want(t, s.OK("git_log", nil), `"data":[]`)
	r.sh(`for i in 1 2 3 4; do echo > f$i; GIT_COMMITTER_DATE=2020-01-0${i}T00:00:01 commit "Step $i.*"; done; git commit -q --allow-empty -m Größe -m Why.`)
	first := s.OK("git_log", args{"limit": 2})
	want(t, first, `"author":"Test","refs":"HEAD -> main","subject":"Größe","body":"Why."`, "Step 4", "!example.test")
	r.sh("git commit -q --allow-empty -m Later")
	want(t, s.Follow(*first.Page.Next), "Step 3", "Step 2", "!Step 4", `"has_more":true`)
	for filter, count := range map[string]int{
		`{"path":"f2"}`: 1, `{"message":"step 3.*"}`: 1, `{"message":"S.ep"}`: 0, `{"author":"test"}`: 6, `{"since":"2020-01-03"}`: 4, `{"revision":"HEAD~2.."}`: 2,
	} {
		if result := s.OK("git_log", decode(t, filter)); result.Page.Shown != count {
			t.Errorf("%s gives %s", filter, result.Text)
		}
	}
}

func decode(t *testing.T, text string) (call args) {
	if err := json.Unmarshal([]byte(text), &call); err != nil {
		t.Fatal(err)
	}
	return call
}

func TestARootWithinARepositorySeesOnlyItself(t *testing.T) {
	r := newRepository(t, `mkdir sub; seq 9 > SECRET; echo a > sub/a; commit both; echo SECRET >> SECRET; commit SECRET
		git mv SECRET sub/moved; git reset -q --hard; echo SECRET >> SECRET; touch SECRET2 sub/new; echo b >> sub/a`)
	s := r.serve("sub")
	want(t, s.OK("git_status", nil), `"unstaged":[{"path":"a"`, `"untracked":["new"]`, "!SECRET")
	want(t, s.OK("git_diff", nil), `"path":"a"`, "!SECRET")
	want(t, s.OK("git_diff", args{"commit": "HEAD"}), `"data":[]`)
	want(t, s.OK("git_log", nil), "both", "!SECRET")
	s.Fails("OutsideRoots", "git_diff", args{"path": "../SECRET"})
	s.Fails("FileNotFound", "git_diff", args{"path": ":/SECRET"})

	r.sh("mkdir inner; cd inner; git init -q; git config core.worktree ../..")
	want(t, r.serve("inner").OK("git_status", nil), `"clean":true`)
	r.sh("rm -rf .git")
	s.Fails("NoRepository", "git_status", nil)
}

func TestGitRunsNothingThatTheRepositoryNames(t *testing.T) {
	const prepare = `
		mkdir -p sub; cd sub; git init -q; echo a > s; echo '* filter=own' > .gitattributes; commit inner; cd ..
		echo a > f; echo a > same; echo '* filter=x=y diff=x' > .gitattributes; commit first
		printf '#!/bin/sh\ntouch "%s/.git/ran"; exit 1\n' "$PWD" > .git/evil; chmod +x .git/evil; evil=$PWD/.git/evil
		`
	for name, script := range map[string]string{
		"fsmonitor":      `git config core.fsmonitor $evil`,
		"hook":           `cp $evil .git/hooks/post-index-change`,
		"clean filter":   `git config filter.x=y.clean $evil`,
		"process filter": `git config filter.x=y.process $evil`,
		"textconv":       `git config diff.x.textconv $evil`,
		"external diff":  `git config diff.external $evil`,
		"included":       `git config -f .git/more filter.x=y.clean $evil; git config include.path more`,
		"submodule":      `git -C sub config filter.own.clean $evil; git config diff.submodule diff`,
		"signature": `git config gpg.program $evil; git config log.showSignature true
			git reset -q --soft $(git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----' | git hash-object -t commit -w --stdin)`,
		"lazy fetch": `git config core.repositoryFormatVersion 1; git config extensions.partialClone origin; git config remote.origin.url .
			git config remote.origin.uploadpack $evil; rm -f .git/objects/$(git rev-parse HEAD:f | sed 's|..|&/|')`,
	} {
		t.Run(name, func(t *testing.T) {
			const touch = "; echo b > f; echo b > sub/s; touch -d 2001-01-01 same"
			r := newRepository(t, prepare+script+touch)
			s, ran := r.serve("."), filepath.Join(r.dir, ".git", "ran")
			var answers strings.Builder
			for _, tool := range []string{"git_status", "git_diff", "git_log"} {
				fmt.Fprintln(&answers, s.Call(tool, nil).Text)
			}
			if _, err := os.Stat(ran); err == nil || name != "lazy fetch" && !strings.Contains(answers.String(), `-a\n+b`) {
				t.Errorf("ran: %t\n%s", err == nil, &answers)
			}
			// Plain git does run it, or the above would prove nothing.
			r.sh("touch -d 2002-01-01 same; for c in status diff log; do GIT_NO_LAZY_FETCH=0 git $c || true; done; test -e .git/ran")
		})
	}
}

func TestSettingsThatAnAgentCouldWriteAreRefused(t *testing.T) {
	r := newRepository(t, "git config include.path ../not-there-yet")
	want(t, r.serve(".").Fails("UnsafeConfiguration", "git_status", nil), "not-there-yet")
}
