package files

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/lotse-mcp/lotse/fault"
)

// The codes of this package's errors.
const (
	CodeOutsideRoots     = "OutsideRoots"
	CodeLinkLoop         = "LinkLoop"
	CodeNotFound         = "FileNotFound"
	CodeNotAFile         = "NotAFile"
	CodeNotAFolder       = "NotAFolder"
	CodeExists           = "AlreadyExists"
	CodeNotEmpty         = "FolderNotEmpty"
	CodeSameFile         = "SameFile"
	CodeTooLarge         = "FileTooLarge"
	CodeChanged          = "FileChanged"
	CodeReadOnly         = "ReadOnly"
	CodeProtected        = "Protected"
	CodePermissionDenied = "PermissionDenied"
	CodeFailed           = "FileError"
)

// Explain turns an error of package os into a fault that names the path.
// Nil, a fault and the error of a context stay as they are.
func Explain(p Path, err error) error {
	if _, ok := errors.AsType[*fault.Error](err); ok || err == nil ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	name := p.quoted()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(CodeNotFound, "%s does not exist.", name).WithRecovery("Check the path against its folder's content.")
	case errors.Is(err, syscall.ENOTDIR):
		return fault.New(CodeNotAFolder, "%s needs a folder where there is a file.", name).WithRecovery("Check each part of the path.")
	case errors.Is(err, syscall.EISDIR):
		return notAFile(p, fs.ModeDir)
	case errors.Is(err, syscall.ENOTEMPTY): // before ErrExist, which it also is
		return fault.New(CodeNotEmpty, "The folder %s is not empty.", name)
	case errors.Is(err, fs.ErrExist):
		return fault.New(CodeExists, "%s exists already.", name).WithRecovery("Choose another name.")
	case errors.Is(err, fs.ErrPermission):
		return fault.New(CodePermissionDenied, "The system denies access to %s.", name).
			WithRecovery("Ask the user to check its permissions and those of its folder.")
	}
	return fault.New(CodeFailed, "%s cannot be used: %v.", name, reason(err)).WithRecovery("If another path will not do, tell the user.")
}

// reason is the system's own error, without the names of temporary files.
func reason(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func changed(p Path) error {
	return fault.New(CodeChanged, "Something else changed %s during this call.", p.quoted()).WithRecovery("Look at it again, then repeat the call.")
}

func notAFile(p Path, mode fs.FileMode) error {
	kind := "special file"
	switch {
	case mode.IsDir():
		kind = "folder"
	case mode&fs.ModeSymlink != 0:
		kind = "link"
	case mode&fs.ModeNamedPipe != 0:
		kind = "named pipe"
	case mode&fs.ModeSocket != 0:
		kind = "socket"
	case mode&fs.ModeDevice != 0:
		kind = "device"
	}
	return fault.New(CodeNotAFile, "%s is a %s.", p.quoted(), kind).WithRecovery("Name a regular file.")
}
