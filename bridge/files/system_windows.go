package files

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// No pipe lives among the files here.
const onlyFolder = 0

func hasOtherNames(file *os.File) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}

// imitate says whether a new file has the owner, access list and attributes of the
// original. Mostly both have them from their folder.
func imitate(file, original *os.File, mode fs.FileMode) bool {
	_ = file.Chmod(mode) // it is only the read-only flag
	return securityOf(file) == securityOf(original) && flagsOf(file) == flagsOf(original)
}

func securityOf(file *os.File) string {
	descriptor, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_FILE_OBJECT,
		windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return "" // the file system has none
	}
	return descriptor.String()
}

func flagsOf(file *os.File) uint32 {
	var info windows.ByHandleFileInformation
	_ = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) // then it has none
	return info.FileAttributes & (windows.FILE_ATTRIBUTE_HIDDEN | windows.FILE_ATTRIBUTE_SYSTEM | windows.FILE_ATTRIBUTE_ENCRYPTED)
}

func imitateLink(Path, fs.FileInfo) {}

// Windows tells what is allowed only by trying.
func mayWrite(Path) bool               { return true }
func mayRename(Path, fs.FileInfo) bool { return true }

// A folder that is open for reading cannot be flushed. NTFS keeps a journal of renames.
func syncFolder(Path) error { return nil }

func isOtherDevice(err error) bool { return errors.Is(err, windows.ERROR_NOT_SAME_DEVICE) }

func rename(from, to Path, replace bool) error {
	switch {
	case !replace && !to.isStill(nil):
		return fs.ErrExist
	case from.Root != to.Root:
		return windows.ERROR_NOT_SAME_DEVICE // no confined call spans two roots
	}
	return from.Root.Rename(from.Rel, to.Rel)
}
