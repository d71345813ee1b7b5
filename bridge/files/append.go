package files

import (
	"context"
	"io/fs"
	"os"

	"github.com/lotse-mcp/lotse/fault"
)

// shortAppend is a memory page: too little for the system to pause in.
const shortAppend = 4096

// Append adds to a file of any size, and creates it if need be.
//
// Up to 4 KiB go to the end of the file itself, which suits a log that another program holds open.
// More is stored as by [Roots.Rewrite], so that a crash cannot leave a part of it. Only a file
// over [MaxRewrite] always grows in place.
func (r *Roots) Append(ctx context.Context, p Path, data []byte) error {
	unlock, err := lock(ctx, p)
	if err != nil {
		return err
	}
	defer unlock()
	info, err := p.look()
	if err != nil {
		return err
	}
	if info == nil || len(data) > shortAppend && info.Size() <= MaxRewrite {
		return r.rewrite(ctx, []Path{p}, func(c []Content) error {
			c[0].Data, c[0].Exists = append(c[0].Data, data...), true
			return nil
		})
	}
	if err := r.allow(p, false); err != nil {
		return err
	}
	if err := p.checkWritable(info); err != nil {
		return err
	}
	return Explain(p, appendInPlace(p, data))
}

func appendInPlace(p Path, data []byte) error {
	file, before, err := p.open(os.O_WRONLY | os.O_APPEND)
	if err != nil {
		return err
	}
	defer file.Close()
	n, err := file.Write(data)
	if err == nil {
		restoreMode(file, before.Mode())
		err = file.Sync()
	}
	if err == nil || n == 0 {
		return err
	}
	// Take the part back, unless another program's data would go with it.
	if now, statErr := file.Stat(); statErr == nil && now.Size() == before.Size()+int64(n) && file.Truncate(before.Size()) == nil {
		return err
	}
	return fault.New(CodeFailed, "Appending to %s failed after %d bytes: %v.", p.quoted(), n, reason(err)).
		WithRecovery("Check the end of the file.").WithApplied(fault.AppliedUnknown)
}

// restoreMode brings back the setuid and setgid bits, which a write clears. Only the owner can.
func restoreMode(file *os.File, mode fs.FileMode) {
	if mode&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		_ = file.Chmod(mode)
	}
}
