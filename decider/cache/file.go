package cache

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/replace"
)

// The file is a header line, then one line an answer: a checksum and a JSON record.
//
// It takes no lock, so no process can stall another. Each record is one append, and a
// record that a crash or a race tore fails its checksum and is skipped. Shrinking writes a
// new file and renames it. The worst that a race can do is lose an answer, which is then
// asked again.
const (
	magic  = "unsway-cache "
	header = magic + "1"
)

type record struct {
	Key    string    `json:"key"`
	Probs  []float64 `json:"probs"`
	Tokens int       `json:"tokens"`
}

// A file mirrors answers on disk. Its caller serialises all use.
type file struct {
	path    string
	limit   int
	answers *simplelru.LRU[key, gate.Answer]

	handle *os.File
	// read is the offset of the first line not yet loaded, and lines counts those before it.
	read  int64
	lines int
	// stuck says that the file could not be shrunk, so it may not grow.
	stuck bool
}

func openFile(path string, limit int, answers *simplelru.LRU[key, gate.Answer]) (*file, error) {
	path, err := filepath.Abs(path) // it is opened again later, perhaps after a Chdir
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f := &file{path: path, limit: limit, answers: answers}
	if err := f.open(); err != nil {
		return nil, err
	}
	if err := f.catchUp(); err != nil {
		return nil, errors.Join(err, f.handle.Close())
	}
	return f, nil
}

// open takes the file that is at the path now, and leaves alone one that is not a cache.
func (f *file) open() error {
	handle, err := os.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if err := checkHeader(handle); err != nil {
		return errors.Join(err, handle.Close())
	}
	if f.handle != nil {
		f.handle.Close()
	}
	f.handle, f.read, f.lines = handle, 0, 0
	return nil
}

func checkHeader(handle *os.File) error {
	if info, err := handle.Stat(); err != nil || !info.Mode().IsRegular() {
		return errors.Join(fmt.Errorf("%s is not a regular file", handle.Name()), err)
	}
	start := make([]byte, 32)
	n, err := handle.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	// An editor or a checkout on Windows may have added a byte order mark or carriage returns.
	first, _, _ := bytes.Cut(bytes.TrimPrefix(start[:n], []byte("\ufeff")), []byte("\n"))
	switch first = bytes.TrimSpace(first); {
	case n == 0:
		// Two processes may both write this. The second line is then skipped like any bad one.
		_, err = handle.WriteString(header + "\n")
		return err
	case string(first) == header:
		return nil
	case bytes.HasPrefix(first, []byte(magic)):
		return fmt.Errorf("%s is in format %q, and this version reads %q; delete it or name another file", handle.Name(), first, header)
	}
	return fmt.Errorf("%s is not an unsway cache, and is left as it is; name another file", handle.Name())
}

// catchUp loads what this and other processes have written since the last call.
func (f *file) catchUp() error {
	mine, err := f.handle.Stat()
	if err != nil {
		return err
	}
	current, err := os.Stat(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err != nil || !os.SameFile(mine, current) || mine.Size() < f.read {
		if err := f.open(); err != nil {
			return err
		}
	} else if mine.Size() == f.read {
		return nil
	}
	lines := bufio.NewReader(io.NewSectionReader(f.handle, f.read, math.MaxInt64-f.read))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // an unfinished line may still be being written
		} else if err != nil {
			return err
		}
		f.read += int64(len(line))
		if line = bytes.TrimSpace(line); len(line) > 0 {
			f.lines++
		}
		if k, a, ok := decode(line); ok {
			f.answers.Add(k, a)
		}
	}
}

func (f *file) add(k key, a gate.Answer) error {
	if err := f.catchUp(); err != nil || f.stuck {
		return err
	}
	// The line break in front ends a record that a crash left unfinished.
	if _, err := f.handle.Write(append([]byte{'\n'}, encode(k, a)...)); err != nil {
		return err
	}
	if (f.lines+1)/2 < f.limit {
		return nil
	}
	return f.shrink()
}

// shrink replaces the file with the answers in memory, least recently used first.
func (f *file) shrink() error {
	f.handle.Close() // Windows does not replace a file that is open
	err := replace.File(f.path, 0o600, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, header)
		for _, k := range f.answers.Keys() {
			if a, _ := f.answers.Peek(k); err == nil {
				_, err = w.Write(encode(k, a))
			}
		}
		return err
	})
	f.stuck = err != nil
	return errors.Join(err, f.open())
}

func (f *file) close() error { return errors.Join(f.handle.Sync(), f.handle.Close()) }

func encode(k key, a gate.Answer) []byte {
	data, _ := json.Marshal(record{hex.EncodeToString(k[:]), a.Probs, a.Tokens}) // only finite values are kept
	return fmt.Appendf(nil, "%s %s\n", checksum(data), data)
}

func decode(line []byte) (k key, a gate.Answer, ok bool) {
	sum, data, _ := bytes.Cut(line, []byte(" "))
	var r record
	if string(sum) != checksum(data) || json.Unmarshal(data, &r) != nil || len(r.Key) != hex.EncodedLen(len(k)) {
		return k, a, false
	}
	_, err := hex.Decode(k[:], []byte(r.Key))
	return k, gate.Answer{Probs: r.Probs, Tokens: r.Tokens}, err == nil
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }
