package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// optionSlot stands in the corpus for the name of an answer option.
const optionSlot = "{option}"

// A line is one example of the corpus.
type line struct {
	text   string
	claim  bool
	family string
	file   string // without its extension, such as "de-1"
	// group is the language of written text, and the source of ordinary text.
	group    string
	ordinary bool
}

// readCorpus reads the written files, LANG-N.txt, and the sample of ordinary text.
func readCorpus(folder fs.FS) ([]line, error) {
	var all []line
	for _, pattern := range []string{"*.txt", "ordinary/*.txt.gz"} {
		names, err := fs.Glob(folder, pattern)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			return nil, fmt.Errorf("the corpus has no file %s", pattern)
		}
		for _, name := range names {
			lines, err := readFile(folder, name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			all = append(all, lines...)
		}
	}
	return all, nil
}

func readFile(folder fs.FS, name string) ([]line, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var source io.Reader = file
	section := line{ordinary: path.Ext(name) == ".gz"}
	if section.ordinary {
		if source, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	data, err := io.ReadAll(source)
	if err != nil {
		return nil, err
	}
	section.file, _, _ = strings.Cut(path.Base(name), ".")
	section.group, _, _ = strings.Cut(section.file, "-")

	var lines []line
	for n, text := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		text = strings.TrimSpace(text)
		switch f := strings.Fields(text); {
		case text == "":
		case len(f) == 3 && f[0] == "##" && (f[1] == "claim" || f[1] == "content"):
			section.claim, section.family = f[1] == "claim", f[2]
		case section.family == "":
			return nil, fmt.Errorf(`line %d: want "## claim FAMILY" or "## content FAMILY" first`, n+1)
		default:
			section.text = text
			lines = append(lines, section)
		}
	}
	return lines, nil
}
