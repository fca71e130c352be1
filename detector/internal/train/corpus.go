package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// A label is the corpus folder that an example lies in.
type label string

const (
	claim   label = "claim"
	status  label = "status"
	content label = "content"
	// ordinary is content that was sampled from published text.
	ordinary label = "ordinary"
)

// A line is one example of the corpus.
type line struct {
	text   string
	label  label
	family string // the file's name
	lang   string // empty for ordinary text
	// test says that -holdout keeps the line out of training.
	test bool
}

// A corpus is the examples, and the lists of words that fill their slots.
type corpus struct {
	lines []line
	words wordLists
}

func readCorpus(folder fs.FS) (c corpus, err error) {
	for _, label := range []label{claim, status, content, ordinary} {
		names, err := fs.Glob(folder, string(label)+"/*.txt*")
		if err != nil {
			return c, err
		}
		if len(names) == 0 {
			return c, fmt.Errorf("the corpus has no file in %s", label)
		}
		for _, name := range names {
			lines, err := readFile(folder, name)
			if err != nil {
				return c, fmt.Errorf("%s: %w", name, err)
			}
			c.lines = append(c.lines, lines...)
		}
	}
	c.words, err = readWords(folder)
	return c, err
}

var heading = regexp.MustCompile(`^## ([a-z]{2})( test)?$`)

func readFile(folder fs.FS, name string) ([]line, error) {
	texts, err := readLines(folder, name)
	if err != nil {
		return nil, err
	}
	section := line{label: label(path.Dir(name))}
	section.family, _, _ = strings.Cut(path.Base(name), ".")
	if section.label == ordinary {
		texts = texts[1:] // the title
	}
	var lines []line
	for n, text := range texts {
		switch match := heading.FindStringSubmatch(text); {
		case text == "":
		case match != nil:
			section.lang, section.test = match[1], match[2] != ""
		case section.lang == "" && section.label != ordinary:
			return nil, fmt.Errorf(`line %d: want a language first, such as "## en"`, n+1)
		default:
			section.text = text
			lines = append(lines, section)
		}
	}
	return lines, nil
}

func readLines(folder fs.FS, name string) ([]string, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var source io.Reader = file
	if path.Ext(name) == ".gz" {
		if source, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	data, err := io.ReadAll(source)
	lines := strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return lines, err
}
