// Package scratch holds data that is too large for memory in files that do not outlive their use.
package scratch

import (
	"bufio"
	"errors"
	"io"
	"os"
)

// A File is a temporary file that only its owner can read. Closing it deletes it.
type File struct{ *os.File }

// New returns an empty file.
func New() (File, error) {
	file, err := os.CreateTemp("", "unsway-*")
	if err != nil {
		return File{}, err
	}
	_ = os.Remove(file.Name()) // where the system allows it, not even a crash leaves it behind
	return File{file}, nil
}

// Fill replaces the file's content with what write writes, and returns a reader of it.
func (f File) Fill(write func(io.Writer) error) (*io.SectionReader, error) {
	if err := f.Truncate(0); err != nil {
		return nil, err
	}
	out := bufio.NewWriter(io.NewOffsetWriter(f, 0))
	if err := errors.Join(write(out), out.Flush()); err != nil {
		return nil, err
	}
	size, err := f.Seek(0, io.SeekEnd)
	return io.NewSectionReader(f, 0, size), err
}

// Close closes and deletes the file.
func (f File) Close() error {
	defer os.Remove(f.Name())
	return f.File.Close()
}
