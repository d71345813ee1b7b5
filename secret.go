package lotse

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
)

const minSecretBytes = 16

var processSecret = sync.OnceValue(rand.Text)

// defaultSecret outlives the process, so that cursors survive a restart.
func defaultSecret(log *slog.Logger) []byte {
	secret, err := keptSecret()
	if err != nil {
		log.Warn("cursors will not survive a restart; set LOTSE_SECRET", "cause", err)
		return []byte(processSecret())
	}
	return secret
}

func keptSecret() ([]byte, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "lotse", "secret")
	secret, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createSecret(path); err == nil {
			secret, err = os.ReadFile(path)
		}
	}
	if secret = bytes.TrimSpace(secret); err == nil && len(secret) < minSecretBytes {
		err = fmt.Errorf("%s holds fewer than %d bytes", path, minSecretBytes)
	}
	return secret, err
}

// createSecret links a finished file into place, so that servers which start together agree.
func createSecret(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(rand.Text()+rand.Text()+"\n"), 0o600); err != nil {
		return err
	}
	if err := os.Link(draft, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
