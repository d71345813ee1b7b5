package probe

import "testing"

func TestANameThatPlainlyWrites(t *testing.T) {
	for name, want := range map[string]bool{
		"git_commit": true, "get_or_create": true, "mark_all_read": true, "flush_cache": true, "contacts_import": true, "destroyStack": true,
		"get_commit": false, "get_sync_state": false, "list_imports": false,
	} {
		if got := plainlyWrites(name); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
