//go:build unix

package files

import (
	"testing"
)

func TestGitFoldersRefusesEveryWrite(t *testing.T) {
	content := tree{
		"file": "x", "dir/x": "x", ".git/config": "x", "alias": "-> .git", "vendor/lib/.git/config": "x", "modules/one/.git": "gitdir: x",
		"mirrors/bare/HEAD": "ref: refs/heads/main\n", "mirrors/bare/config": "x", "old/HEAD": "-> refs/heads/main",
		"detached/HEAD": "0123456789012345678901234567890123456789\n", "settings/git/config": "x",
	}
	f := newFixture(t, content)
	f.Protect(GitFolders)
	for _, name := range []string{
		".git/config", ".git/hooks/pre-commit", "alias/config", "dir/.git", "modules/one/.git", "new/.git/config",
		".GIT/config", ".gIt", ".git./config", ".git . /config", "GIT~1/config", ".git::$INDEX_ALLOCATION/config", `dir\.git\config`,
		".g\u200cit/config", "\ufeff.git/config", "mirrors/bare/config", "mirrors/bare/hooks/update", "old/config", "detached/config",
		".gitconfig", ".config/git/config",
	} {
		wantCode(t, f.put(tree{name: "new", "file": "new"}), CodeProtected)
		wantCode(t, f.add(name, "new"), CodeProtected)
		wantCode(t, f.mkdir(name), CodeProtected)
		wantCode(t, f.copy("file", name, true), CodeProtected)
		wantCode(t, f.move("file", name, true), CodeProtected)
	}
	for _, name := range []string{".git", "vendor", "modules", "mirrors"} {
		wantCode(t, f.remove(name, true), CodeProtected)
		wantCode(t, f.move(name, "new", false), CodeProtected)
	}
	for _, name := range []string{"vendor", "modules", "mirrors"} {
		wantCode(t, f.copy(name, "new", false), CodeProtected)
	}
	wantCode(t, f.copy(".git", "new/.git", false), CodeProtected)
	wantCode(t, f.move("settings", ".config", false), CodeProtected)
	wantCode(t, f.put(tree{".git/config": gone}), CodeProtected)
	for _, head := range []string{"new/HEAD", "new/head", "new/HEAD."} {
		wantCode(t, f.put(tree{head: "ref: refs/heads/main", "new/objects/x": "", "new/refs/x": "", "new/config": ""}), CodeProtected)
		wantCode(t, f.move("alias", head, false), CodeProtected)
	}
	wantTree(t, f.dir, content)
}

func TestGitFoldersAllowsTheRest(t *testing.T) {
	f := newFixture(t, tree{".git/config": "x", "alias": "-> .git", "http/HEAD": "A method.", "arm/x": ""})
	f.Protect(GitFolders)
	check(t, f.put(tree{".gitignore": "", ".github/x": "", "a.git": "", "git/config": "", "head.go": "", "http/GET": "", "sprites/head/x": ""}))
	check(t, f.mkdir("head"))
	check(t, f.move("arm", "git/head", false))
	check(t, f.copy(".git/config", "saved", false))
	check(t, f.remove("sprites", true))
	check(t, f.remove("alias", true))
}

func TestGitFoldersLooksAboveTheRoot(t *testing.T) {
	dir := plant(t, t.TempDir(), tree{".git/hooks/": "", "bare/hooks/": "", "bare/HEAD": "ref: refs/heads/main"})
	for _, root := range []string{"/.git/hooks", "/bare/hooks"} {
		f := openFixture(t, dir+root)
		f.Protect(GitFolders)
		wantCode(t, f.put(tree{"update": "x"}), CodeProtected)
	}
}
