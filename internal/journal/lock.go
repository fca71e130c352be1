package journal

import (
	"errors"
	"os"

	"github.com/gofrs/flock"
)

// LockSuffix ends the name of the empty file that stands beside an open journal.
const LockSuffix = ".lock"

// ErrInUse means that the journal is open, in this process or another.
var ErrInUse = errors.New("another run is writing it")

// lock holds the file at path until unlock is called, or the process ends in any way.
func lock(path string) (unlock func() error, err error) {
	file := flock.New(path)
	if locked, err := file.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrInUse
	}
	// The previous holder may have removed the file after this process opened it. A third process could then
	// lock a new file at the same path.
	held, _ := file.Stat()
	if named, _ := os.Stat(path); !os.SameFile(held, named) {
		return nil, errors.Join(ErrInUse, file.Unlock())
	}
	return func() error {
		if held.Size() == 0 {
			_ = os.Remove(path) // Windows keeps an open file, which does no harm
		}
		return file.Unlock()
	}, nil
}
