//go:build linux || darwin

package files

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// copyAttributes gives a file just the extended attributes of the original, which on
// Linux include its access list. It says whether that worked.
func copyAttributes(file, original *os.File) bool {
	want, wantErr := attributesOf(original)
	have, haveErr := attributesOf(file)
	ok, fd := wantErr == nil && haveErr == nil, int(file.Fd())
	for name, value := range want {
		if present, has := have[name]; !has || present != value {
			ok = unix.Fsetxattr(fd, name, []byte(value), 0) == nil && ok
		}
	}
	for name := range have {
		if _, wanted := want[name]; !wanted { // it came from the folder
			ok = unix.Fremovexattr(fd, name) == nil && ok
		}
	}
	return ok
}

func attributesOf(file *os.File) (map[string]string, error) {
	fd := int(file.Fd())
	names, err := sized(func(buffer []byte) (int, error) { return unix.Flistxattr(fd, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	attributes := map[string]string{}
	for name := range strings.SplitSeq(names, "\x00") {
		switch name {
		case "", "security.capability", "security.ima", "security.evm", "com.apple.provenance":
			continue // the system ties these to one content
		}
		if attributes[name], err = sized(func(buffer []byte) (int, error) { return unix.Fgetxattr(fd, name, buffer) }); err != nil {
			return nil, err
		}
	}
	return attributes, nil
}

// sized makes a call that tells the size of its answer when it is given no buffer.
func sized(call func([]byte) (int, error)) (string, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buffer := make([]byte, size)
	if size, err = call(buffer); err != nil {
		return "", err
	}
	return string(buffer[:size]), nil
}
