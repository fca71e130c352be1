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
	"strconv"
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
		if first := via[0].URL; req.URL.Host != first.Host || req.URL.Scheme != first.Scheme {
			// A large file is described by the hub's redirect, not by the server that stores it.
			if req.Method == http.MethodHead && req.Response.Header.Get("X-Linked-Size") != "" {
				return http.ErrUseLastResponse
			}
			// net/http would pass the token on to subdomains and to other ports.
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
	// The size must be the file's own, not a compressed one.
	req.Header.Set("Accept-Encoding", "identity")
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		// The address in a url.Error may be a signed one.
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	if resp.StatusCode < http.StatusBadRequest {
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

// A description is what the hub says about a file.
type description struct {
	commit, checksum string
	size             int64
}

func (c *Client) describe(ctx context.Context, repo, revision, file string) (description, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, stallLimit, errStalled)
	defer cancel()
	resp, err := c.request(ctx, http.MethodHead, repo, revision, file)
	if err != nil {
		return description{}, err
	}
	defer resp.Body.Close()
	h := resp.Header
	etag := strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/")
	d := description{commit: h.Get("X-Repo-Commit"), checksum: strings.Trim(etag, `"`)}
	d.size, err = strconv.ParseInt(cmp.Or(h.Get("X-Linked-Size"), h.Get("Content-Length")), 10, 64)
	if err != nil || !commitPattern.MatchString(d.commit) || d.checksum == "" {
		return description{}, errors.New("the reply lacks the file's commit, size or checksum; check HF_ENDPOINT and any proxy")
	}
	return d, nil
}

// hash returns the hash that the checksum is the value of: Git's object id for a small
// file, and SHA-256 for a large one.
func (d description) hash() hash.Hash {
	if len(d.checksum) != 2*sha1.Size {
		return sha256.New()
	}
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", d.size)
	return h
}

func (c *Client) download(ctx context.Context, repo, commit, file, path string) error {
	d, err := c.describe(ctx, repo, commit, file)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errStalled) })
	defer stall.Stop()
	resp, err := c.request(ctx, http.MethodGet, repo, commit, file)
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	out := cmp.Or(c.Progress, io.Discard)
	fmt.Fprintf(out, "Downloading %s of %s (%.1f MB)\n", file, repo, float64(d.size)/megabyte)
	count := &counter{meter: progress.New(out, "MB", int(d.size/megabyte)), stall: stall}
	defer count.meter.Close()
	return writeWhole(path, func(w io.Writer) error {
		sum := d.hash()
		if _, err := io.Copy(io.MultiWriter(w, sum, count), io.LimitReader(resp.Body, d.size)); err != nil {
			return err
		}
		if got := hex.EncodeToString(sum.Sum(nil)); got != d.checksum {
			return fmt.Errorf("its checksum is %s, not %s; try again", got, d.checksum)
		}
		return nil
	})
}

// A counter is told of each write of a download. It advances the meter and resets the stall timer.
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
