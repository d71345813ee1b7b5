//go:build unix && !linux && !darwin

package files

import (
	"errors"
	"os"
)

func renameExclusive(int, string, int, string) error { return errors.ErrUnsupported }

func copyAttributes(_, _ *os.File) bool { return true }
