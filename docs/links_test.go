// Package docs_test checks the repository's Markdown files.
package docs_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	heading    = regexp.MustCompile(`(?m)^#{1,6} +(.*)$`)
	linkTarget = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestRelativeLinksResolve(t *testing.T) {
	broken, checked, err := brokenLinks(os.DirFS(".."))
	if err != nil || checked == 0 {
		t.Fatalf("checked %d links: %v", checked, err)
	}
	for _, link := range broken {
		t.Error("broken link in", link)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	broken, _, err := brokenLinks(fstest.MapFS{
		"a.md": {Data: []byte("# Top\n[ok](#top) [ok](sub) [ok](sub/b.md#the-v1check-route) [ok](sub/b.md#twice-1) [ok](https://example.com/x)\n" +
			"`[code](no.md)` [bad\nlink](gone.md) [bad](sub/b.md#comment)")},
		"sub/b.md": {Data: []byte("## The `/v1/check` route\n## Twice\n## Twice\n```sh\n# comment\n```\n[ok](../a.md) ![bad](a.png) [bad](#top)")},
	})
	want := []string{"a.md: gone.md", "a.md: sub/b.md#comment", "sub/b.md: a.png", "sub/b.md: #top"}
	if err != nil || !slices.Equal(broken, want) {
		t.Errorf("got %q, %v; want %q", broken, err, want)
	}
}

// brokenLinks lists the relative links that lead nowhere, each as "PAGE: TARGET".
func brokenLinks(root fs.FS) (broken []string, checked int, err error) {
	err = fs.WalkDir(root, ".", func(page string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && page != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case path.Ext(page) != ".md":
			return nil
		}
		text, err := readProse(root, page)
		for _, match := range linkTarget.FindAllStringSubmatch(inlineCode.ReplaceAllString(text, ""), -1) {
			target, parseErr := url.Parse(match[1])
			if parseErr == nil && target.IsAbs() {
				continue
			}
			checked++
			if parseErr != nil || !resolves(root, page, target) {
				broken = append(broken, page+": "+match[1])
			}
		}
		return err
	})
	return broken, checked, err
}

func resolves(root fs.FS, page string, target *url.URL) bool {
	if target.Path != "" {
		page = path.Join(path.Dir(page), target.Path)
	}
	if target.Fragment == "" || path.Ext(page) != ".md" {
		_, err := fs.Stat(root, page)
		return err == nil
	}
	text, err := readProse(root, page)
	return err == nil && slices.Contains(anchors(text), target.Fragment)
}

// anchors names the headings as GitHub does, which numbers those that repeat.
func anchors(text string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		title := strings.ToLower(strings.TrimSpace(linkTarget.ReplaceAllString(match[1], "")))
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(title, ""), " ", "-")
		name := slug
		if seen[slug] > 0 {
			name = fmt.Sprintf("%s-%d", slug, seen[slug])
		}
		seen[slug]++
		names = append(names, name)
	}
	return names
}

// readProse returns a page without its fenced code.
func readProse(root fs.FS, page string) (string, error) {
	text, err := fs.ReadFile(root, page)
	return fencedCode.ReplaceAllString(string(text), ""), err
}
