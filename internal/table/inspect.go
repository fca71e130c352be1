package table

import (
	"archive/zip"
	"io"
	"iter"
	"path"

	"github.com/klauspost/compress/zstd"

	"github.com/unsway/unsway/internal/wire"
)

// inspectRows returns the samples of Inspect's .eval log, or nil if the archive is none.
func inspectRows(archive *zip.Reader) iter.Seq2[Row, error] {
	var samples []*zip.File
	places := map[string]int{}
	for _, file := range archive.File {
		if isSample, _ := path.Match("samples/*.json", file.Name); !isSample {
			continue
		}
		// A sample that was written again is in the archive twice, and the later one counts.
		if i, again := places[file.Name]; again {
			samples[i] = file
		} else {
			places[file.Name], samples = len(samples), append(samples, file)
		}
	}
	if samples == nil {
		return nil
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	return func(yield func(Row, error) bool) {
		for i, file := range samples {
			data, err := readSample(file)
			if row, err := parseIndentedRow(Place{"sample", i + 1}, data, err); !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func readSample(file *zip.File) ([]byte, error) {
	// Package zip refuses content that is longer than this size says.
	if file.UncompressedSize64 > wire.MaxLine {
		return nil, wire.ErrLineTooLong
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(finiteJSON(content))
}
