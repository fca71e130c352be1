// Package hub downloads model files from Hugging Face into the cache that its Python
// library uses, so that neither fetches what the other already has.
package hub

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/unsway/unsway/internal/replace"
)

var (
	repoPattern   = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// IsRepo reports whether name has the form of a repository: owner/name.
func IsRepo(name string) bool { return repoPattern.MatchString(name) }

// A Client downloads from one hub into one cache.
type Client struct {
	Endpoint string
	// Token is sent to Endpoint and never to a host that it redirects to.
	Token string
	Cache string
	// Offline forbids requests.
	Offline bool
	// Progress, if set, is told what is downloaded and how far it has come.
	Progress io.Writer
}

// FromEnvironment returns a client set up by the variables that Hugging Face documents:
// HF_ENDPOINT, HF_TOKEN, HF_HUB_CACHE, HF_HOME and HF_HUB_OFFLINE.
func FromEnvironment() (*Client, error) {
	cache, err := cacheDir()
	if err != nil {
		return nil, fmt.Errorf("no folder for downloaded models; set HF_HOME: %w", err)
	}
	return &Client{
		Endpoint: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"),
		Token:    strings.TrimSpace(os.Getenv("HF_TOKEN")),
		Cache:    cache,
		Offline:  slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))),
	}, nil
}

func cacheDir() (string, error) {
	if dir := os.Getenv("HF_HUB_CACHE"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("HF_HOME"); dir != "" {
		return filepath.Join(dir, "hub"), nil
	}
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		return filepath.Join(dir, "huggingface", "hub"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".cache", "huggingface", "hub"), err
}

// Snapshot returns a folder that holds the files, all from one commit of repo.
//
// The revision is a branch, tag or commit; "" means main. A branch is resolved once and
// then stays at that commit, so a model never changes between two starts of a program
// and a filled cache needs no network.
func (c *Client) Snapshot(ctx context.Context, repo, revision string, files ...string) (string, error) {
	if !IsRepo(repo) {
		return "", fmt.Errorf("%q is not a Hugging Face repository (owner/name)", repo)
	}
	revision = cmp.Or(revision, "main")
	for _, name := range append([]string{revision}, files...) {
		if !fs.ValidPath(name) || !filepath.IsLocal(name) {
			return "", fmt.Errorf("%q is not a revision or file inside %s", name, repo)
		}
	}
	root := filepath.Join(c.Cache, "models--"+strings.ReplaceAll(repo, "/", "--"))
	commit, err := c.resolve(ctx, repo, revision, files[0], filepath.Join(root, "refs", revision))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "snapshots", commit)
	for _, file := range files {
		path := filepath.Join(dir, file)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := c.download(ctx, repo, commit, file, path); err != nil {
			return "", fmt.Errorf("download %s of %s: %w", file, repo, err)
		}
	}
	return dir, nil
}

// resolve turns a revision into a commit, and remembers it in the file ref.
func (c *Client) resolve(ctx context.Context, repo, revision, file, ref string) (string, error) {
	if commitPattern.MatchString(revision) {
		return revision, nil
	}
	if known, err := os.ReadFile(ref); err == nil && commitPattern.Match(known) {
		return string(known), nil
	}
	d, err := c.describe(ctx, repo, revision, file)
	if err != nil {
		return "", fmt.Errorf("look up %s of %s at %s: %w", file, repo, revision, err)
	}
	return d.commit, writeWhole(ref, func(w io.Writer) error {
		_, err := io.WriteString(w, d.commit)
		return err
	})
}

// writeWhole creates path only once fill has succeeded and its bytes are on disk.
func writeWhole(path string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return replace.File(path, 0o644, fill)
}
