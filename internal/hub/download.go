package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/unsway/unsway/internal/progress"
)

const megabyte = 1_000_000

// stallLimit is how long the hub may send nothing. A large file has no overall limit.
var stallLimit = 2 * time.Minute

var errStalled = errors.New("the hub stopped sending; try again")

var httpClient = &http.Client{
	CheckRedirect: func(req *http.Request, via []*http.Request) error {
		// net/http would pass the token on to subdomains and to other ports.
		if first := via[0].URL; req.URL.Host != first.Host || req.URL.Scheme != first.Scheme {
			req.Header.Del("Authorization")
		}
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		return nil
	},
}

func (c *Client) request(ctx context.Context, method, repo, revision, file string) (*http.Response, error) {
	if c.Offline {
		return nil, fmt.Errorf("it is not in %s, and HF_HUB_OFFLINE forbids downloads", c.Cache)
	}
	address := strings.TrimRight(c.Endpoint, "/") + "/" + repo + "/resolve/" + url.PathEscape(revision) +
		(&url.URL{Path: "/" + file}).EscapedPath()
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	// The checksum and the progress need the file's own length.
	req.Header.Set("Accept-Encoding", "identity")
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		// The address in a url.Error may be a signed one.
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	if resp.StatusCode == http.StatusOK {
		return resp, nil
	}
	resp.Body.Close()
	advice := "try again later"
	switch resp.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		advice = "check the name; a private or gated model needs HF_TOKEN"
	case http.StatusNotFound:
		advice = "check the model's name, revision and file"
	}
	return nil, fmt.Errorf("the hub answered %d %s (%s)", resp.StatusCode, http.StatusText(resp.StatusCode), advice)
}

// hubHeader returns the header in which the hub described the file. A storage server that
// it redirects to has an ETag of its own, which is no checksum.
func hubHeader(resp *http.Response) http.Header {
	var first http.Header
	for ; resp != nil; resp = resp.Request.Response {
		if resp.Header.Get("X-Repo-Commit") != "" && etag(resp.Header) != "" {
			first = resp.Header
		}
	}
	return first
}

func etag(h http.Header) string {
	return strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`)
}

func (c *Client) commitOf(ctx context.Context, repo, revision, file string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, stallLimit, errStalled)
	defer cancel()
	resp, err := c.request(ctx, http.MethodHead, repo, revision, file)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	commit := hubHeader(resp).Get("X-Repo-Commit")
	if !commitPattern.MatchString(commit) {
		return "", errors.New("the reply names no commit; check HF_ENDPOINT and any proxy")
	}
	return commit, nil
}

func (c *Client) download(ctx context.Context, repo, commit, file, path string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errStalled) })
	defer stall.Stop()

	resp, err := c.request(ctx, http.MethodGet, repo, commit, file)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	want := etag(hubHeader(resp))
	sum := checksum(want, resp.ContentLength)
	if sum == nil {
		return errors.New("the reply has no checksum that can be verified; check HF_ENDPOINT and any proxy")
	}
	out, size := cmp.Or(c.Progress, io.Discard), max(resp.ContentLength, 0)
	fmt.Fprintf(out, "Downloading %s of %s (%.1f MB)\n", file, repo, float64(size)/megabyte)
	count := &counter{meter: progress.New(out, "MB", int(size/megabyte)), stall: stall}
	defer count.meter.Close()
	return writeWhole(path, func(w io.Writer) error {
		if _, err := io.Copy(io.MultiWriter(w, sum, count), resp.Body); err != nil {
			return err
		}
		if got := hex.EncodeToString(sum.Sum(nil)); got != want {
			return fmt.Errorf("its checksum is %s, not %s; try again", got, want)
		}
		return nil
	})
}

// checksum returns the hash that an ETag is the value of: SHA-256 for a large file,
// and Git's object id for a small one.
func checksum(etag string, size int64) hash.Hash {
	switch {
	case len(etag) == 2*sha256.Size:
		return sha256.New()
	case len(etag) == 2*sha1.Size && size >= 0:
		h := sha1.New()
		fmt.Fprintf(h, "blob %d\x00", size)
		return h
	}
	return nil
}

// A counter follows a download: it moves the meter and puts off the stall.
type counter struct {
	meter *progress.Meter
	stall *time.Timer
	bytes int64
}

func (c *counter) Write(p []byte) (int, error) {
	c.stall.Reset(stallLimit)
	before := c.bytes / megabyte
	c.bytes += int64(len(p))
	if more := c.bytes/megabyte - before; more > 0 {
		c.meter.Add(int(more))
	}
	return len(p), nil
}
