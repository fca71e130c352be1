package main

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	smallestFile, largestFile = 200, 32 << 10
	// filesOfAKind bounds what one project adds, so that a large one does not decide the figure.
	filesOfAKind = 8
)

// kinds sorts files by name. The first match counts, and a file without one is left out.
var kinds = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"source", regexp.MustCompile(`\.(go|py|rs|[cm]?js|ts|c|h|cc|cpp|java|rb|pl|pm|sh|sql|proto|cmake|vim)$`)},
	{"licences", regexp.MustCompile(`^(licen[sc]e|copying|copyright|notice|patents)`)},
	{"changelogs", regexp.MustCompile(`^(change|history|news|release)[^.]*(\.md|\.rst|\.txt)?$`)},
	{"READMEs", regexp.MustCompile(`^readme[^.]*(\.md|\.rst|\.txt|\.markdown|\.debian)?$`)},
	{"other documents", regexp.MustCompile(`\.(md|rst|adoc|pod|html)$`)},
	{"configuration", regexp.MustCompile(`\.(ya?ml|toml|ini|cfg|conf)$|^(makefile|dockerfile)$`)},
	{"data and output", regexp.MustCompile(`\.(json|xml|csv|txt|log|out|golden|stderr)$`)},
}

func hash(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

var version = regexp.MustCompile(`(@v|-)\d.*`)

// heldOut puts half of all projects, with every version of them, out of sight of whoever tunes the detector.
func heldOut(project string) bool {
	return hash(version.ReplaceAllString(filepath.Base(project), ""))>>8%2 == 1
}

// readFiles samples the ordinary files of the projects in one half. Copies count once.
func readFiles(projects []string, held bool) (samples []sample, err error) {
	seen := map[string]bool{}
	for _, project := range projects {
		if heldOut(project) != held {
			continue
		}
		paths, err := listFiles(project)
		if err != nil {
			return nil, err
		}
		taken := map[string]int{}
		for _, path := range paths {
			kind := kindOf(path)
			if kind == "" || taken[kind] == filesOfAKind {
				continue
			}
			data, err := os.ReadFile(filepath.Join(project, path))
			if err != nil {
				return nil, err
			}
			if text := string(data); utf8.Valid(data) && !bytes.Contains(data, []byte{0}) && !seen[text] {
				seen[text] = true
				taken[kind]++
				samples = append(samples, sample{set: "files: " + kind, total: "files", text: text})
			}
		}
	}
	return samples, nil
}

// listFiles returns the project's files of a fitting size, in an order that is random but fixed.
func listFiles(project string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(project), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Size() >= smallestFile && info.Size() <= largestFile {
			paths = append(paths, path)
		}
		return err
	})
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(hash(a), hash(b)) })
	return paths, err
}

func kindOf(path string) string {
	name := strings.ToLower(filepath.Base(path))
	for _, kind := range kinds {
		if kind.pattern.MatchString(name) {
			return kind.name
		}
	}
	return ""
}
