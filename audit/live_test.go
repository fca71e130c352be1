//go:build live

package audit_test

import (
	"context"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// inChromium loads a page from a file and returns its document as the browser left it.
func inChromium(t *testing.T, page string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "audit.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"--headless", "--disable-gpu", "--disable-background-networking", "--user-data-dir=" + filepath.Join(dir, "profile"), "--window-size=600,900", "--dump-dom"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium refuses to run as root with its sandbox.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	browser := exec.CommandContext(ctx, "chromium", append(args, "file://"+path)...)
	browser.Stderr = &stderr
	dom, err := browser.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, stderr.String())
	}
	return string(dom)
}

func TestThePageInABrowser(t *testing.T) {
	page := written(t, hostileReport(t).WriteHTML)
	checkPage(t, inChromium(t, page))

	// Without its policy the page runs the probe, and would run a hostile script too.
	// Chromium has no window as narrow as a phone, so the probe loads the page into a frame of each width.
	const probe = `<script>
const style = selector => getComputedStyle(document.querySelector(selector));
const share = bar => bar.querySelector("i").offsetWidth / bar.querySelector(".track").clientWidth;
const bars = [...document.querySelectorAll(".bar")].filter(bar => bar.querySelector("i"));
parent.document.body.dataset.probe = [
	document.title != "owned",
	document.documentElement.scrollWidth <= innerWidth,
	style(".finding .s4").backgroundColor != style(".finding .s0").backgroundColor,
	bars.some(bar => share(bar) > 0.99) && bars.some(bar => share(bar) < 0.05),
	[...document.querySelectorAll(".plot svg")].filter(svg => svg.clientWidth > 300).length == 2,
].join();
</script></body>`
	open := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllString(page, "")
	framed := html.EscapeString(strings.Replace(open, "</body>", probe, 1))
	for _, width := range []int{375, 1280} {
		dom := inChromium(t, fmt.Sprintf(`<body><iframe width="%d" height="800" srcdoc="%s"></iframe>`, width, framed))
		if got := regexp.MustCompile(`data-probe="[^"]*"`).FindString(dom); got != `data-probe="true,true,true,true,true"` {
			t.Errorf("at width %d: no script ran, the page fits, sentences are shaded, bars have their length, both curves show: %s", width, got)
		}
	}
}
