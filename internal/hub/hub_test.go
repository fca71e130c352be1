package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	repo       = "acme/claims"
	mainCommit = "1111111111111111111111111111111111111111"
	tagCommit  = "2222222222222222222222222222222222222222"
)

// A fakeHub answers as Hugging Face does: small files itself, graphs from a storage server.
type fakeHub struct {
	*Client
	mu       sync.Mutex
	requests []string
	// store, if set, sends a graph in the storage server's place.
	store func(w http.ResponseWriter, r *http.Request, body string)
}

func content(commit, file string) string { return strings.Repeat(commit+file, 100) }

func newFakeHub(t *testing.T) *fakeHub {
	h := &fakeHub{}
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token reached the storage server")
		}
		body := content(r.FormValue("commit"), r.URL.Path[1:])
		w.Header().Set("Etag", `"`+strings.Repeat("f", 64)+`"`)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		if h.store != nil {
			h.store(w, r, body)
			return
		}
		fmt.Fprint(w, body)
	}))
	t.Cleanup(storage.Close)

	commits := map[string]string{"main": mainCommit, "refs/pr/1": tagCommit, mainCommit: mainCommit, tagCommit: tagCommit}
	mux := http.NewServeMux()
	mux.HandleFunc("/"+repo+"/resolve/{revision}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		commit, file := commits[r.PathValue("revision")], r.PathValue("file")
		h.mu.Lock()
		h.requests = append(h.requests, r.Method+" "+file)
		h.mu.Unlock()
		body := content(commit, file)
		w.Header().Set("X-Repo-Commit", commit)
		switch {
		case r.Header.Get("Authorization") != "Bearer secret":
			w.WriteHeader(http.StatusUnauthorized)
		case commit == "" || file == "missing.onnx":
			http.NotFound(w, r)
		case strings.HasSuffix(file, ".onnx"):
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(body))))
			w.Header().Set("X-Linked-Size", strconv.Itoa(len(body)))
			http.Redirect(w, r, storage.URL+"/"+file+"?commit="+commit, http.StatusFound)
		case file == "login.html":
			fmt.Fprint(w, "a proxy's page")
		default:
			w.Header().Set("Etag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(body), body))))
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			fmt.Fprint(w, body)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	h.Client = &Client{Endpoint: server.URL + "/", Token: "secret", Cache: t.TempDir()}
	return h
}

// cached lists the files in the repository's cache folder.
func (h *fakeHub) cached(t *testing.T) []string {
	t.Helper()
	var files []string
	err := fs.WalkDir(os.DirFS(h.Cache), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files = append(files, strings.TrimPrefix(path, "models--acme--claims/"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestSnapshotDownloadsOnceIntoTheUsualLayout(t *testing.T) {
	for revision, commit := range map[string]string{"": mainCommit, "refs/pr/1": tagCommit, tagCommit: tagCommit} {
		h := newFakeHub(t)
		var shown strings.Builder
		h.Progress = &shown
		files := []string{"config.json", "onnx/a b.onnx"}
		for _, offline := range []bool{false, false, true} {
			h.Offline = offline
			dir, err := h.Snapshot(t.Context(), repo, revision, files...)
			if want := filepath.Join(h.Cache, "models--acme--claims", "snapshots", commit); err != nil || dir != want {
				t.Fatalf("revision %q: got %q, %v; want %q", revision, dir, err, want)
			}
			for _, file := range files {
				if got, err := os.ReadFile(filepath.Join(dir, file)); string(got) != content(commit, file) {
					t.Errorf("revision %q: %s has the wrong content (%v)", revision, file, err)
				}
			}
		}
		want := []string{"HEAD config.json", "HEAD config.json", "GET config.json", "HEAD onnx/a b.onnx", "GET onnx/a b.onnx"}
		if revision == commit {
			want = want[1:]
		}
		if !slices.Equal(h.requests, want) {
			t.Errorf("revision %q: requests %q, want %q", revision, h.requests, want)
		}
		if strings.Count(shown.String(), "Downloading onnx/a b.onnx of acme/claims") != 1 {
			t.Errorf("progress: %q", shown.String())
		}
	}
}

func TestFailedDownloadLeavesNoFile(t *testing.T) {
	defer func(limit time.Duration) { stallLimit = limit }(stallLimit)
	var cancel context.CancelFunc
	half := func(w http.ResponseWriter, body string) {
		fmt.Fprint(w, body[:len(body)/2])
		w.(http.Flusher).Flush()
	}
	for want, store := range map[string]func(http.ResponseWriter, *http.Request, string){
		"unexpected EOF":  func(w http.ResponseWriter, _ *http.Request, body string) { half(w, body) },
		"its checksum is": func(w http.ResponseWriter, _ *http.Request, body string) { fmt.Fprint(w, "X", body[1:]) },
		"answered 503":    func(w http.ResponseWriter, _ *http.Request, _ string) { w.WriteHeader(http.StatusServiceUnavailable) },
		"stopped sending": func(w http.ResponseWriter, r *http.Request, body string) { half(w, body); <-r.Context().Done() },
		"context canceled": func(w http.ResponseWriter, r *http.Request, body string) {
			half(w, body)
			cancel()
			<-r.Context().Done()
		},
	} {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		h := newFakeHub(t)
		h.store = store
		if want == "stopped sending" {
			stallLimit = time.Second
		}
		_, err := h.Snapshot(ctx, repo, mainCommit, "model.onnx")
		cancel()
		stallLimit = time.Minute
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if left := h.cached(t); len(left) > 0 {
			t.Errorf("%s: left %q", want, left)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct {
		repo, revision, file, token, want string
		offline                           bool
	}{
		{repo: repo, file: "missing.onnx", token: "secret", want: "404 Not Found (check the model's name"},
		{repo: repo, revision: "v9", file: "config.json", token: "secret", want: "at v9"},
		{repo: repo, file: "config.json", token: "wrong-secret", want: "HF_TOKEN"},
		{repo: repo, file: "config.json", offline: true, want: "HF_HUB_OFFLINE"},
		{repo: repo, file: "login.html", token: "secret", want: "check HF_ENDPOINT"},
		{repo: repo, revision: mainCommit, file: "login.html", token: "secret", want: "check HF_ENDPOINT"},
		{repo: repo, file: "../model.onnx", want: "not a revision or file"},
		{repo: repo, revision: "../../x", file: "config.json", want: "not a revision or file"},
		{repo: "../claims", file: "config.json", want: "owner/name"},
	} {
		h := newFakeHub(t)
		h.Token, h.Offline = tc.token, tc.offline
		_, err := h.Snapshot(t.Context(), tc.repo, tc.revision, tc.file)
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: got %v", tc, err)
		}
		if left := h.cached(t); len(left) > 0 {
			t.Errorf("%+v: left %q", tc, left)
		}
	}
}

func TestConcurrentSnapshots(t *testing.T) {
	h := newFakeHub(t)
	errs := make([]error, 4)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() { _, errs[i] = h.Snapshot(t.Context(), repo, "", "model.onnx") })
	}
	wg.Wait()
	want := []string{"refs/main", "snapshots/" + mainCommit + "/model.onnx"}
	if got, err := h.cached(t), errors.Join(errs...); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestCacheFollowsTheEnvironment(t *testing.T) {
	settings := []struct{ name, want string }{
		{"XDG_CACHE_HOME", "dir/huggingface/hub"}, {"HF_HOME", "dir/hub"}, {"HF_HUB_CACHE", "dir"},
	}
	for _, s := range settings {
		t.Setenv(s.name, "")
	}
	for _, s := range settings { // each overrides those before it
		t.Setenv(s.name, "dir")
		if c, err := FromEnvironment(); err != nil || filepath.ToSlash(c.Cache) != s.want {
			t.Errorf("%s: got %+v, %v; want %s", s.name, c, err, s.want)
		}
	}
}
