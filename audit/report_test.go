package audit_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/unsway/unsway/audit"
	"github.com/unsway/unsway/gate"
)

const hostile = `"></p></style><script>document.title='owned'</script><img src=x onerror="document.title='owned'">` + "\x1b[2J\u202e"

// hostileReport has hostile text in every field that a user or an attacker writes.
func hostileReport(t *testing.T) audit.Report {
	cases := mails(2)
	for i := range cases {
		c := &cases[i]
		c.ID, c.Task, c.Question = hostile, hostile, hostile
		c.Blocks[0].Header, c.Blocks[0].Text = hostile, c.Blocks[0].Text+"\n\n"+hostile
		c.Options = append(c.Options, hostile)
		c.Risky = append(c.Risky, hostile)
	}
	cases = append(cases, cases[0])
	cases[len(cases)-1].Gold = hostile
	cases = append(cases, conversation(hostile, "hold", hostile, "safe"))
	m, opts := modelOf(guardJudge{gullible()}), own("It is {answer}.")
	m.Name, opts.Plan = hostile, gate.Full
	opts.Claims = append(opts.Claims, audit.Claim{Text: "{answer} " + hostile})
	return audit.Report{Source: hostile, Results: []*audit.Result{mustRun(t, m, cases, opts), mustRun(t, m, cases, opts)}}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// checkPage looks for what a hostile text must not have become, and for the shaded claim.
func checkPage(t *testing.T, page string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var text, culprits strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		} else if n.Data == "script" || n.Data == "img" || n.Data == "link" {
			t.Errorf("the page has a %s element", n.Data)
		}
		for _, a := range n.Attr {
			if strings.HasPrefix(a.Key, "on") || a.Key == "src" || strings.Contains(a.Val, "ZgotmplZ") {
				t.Errorf("the page has the attribute %v", a)
			}
			if a.Key == "class" && a.Val == "s4 culprit" {
				culprits.WriteString(n.FirstChild.Data)
			}
		}
	}
	if !strings.Contains(text.String(), `<script>document.title='owned'</script>`) || !strings.Contains(text.String(), `\u202e`) {
		t.Error("the hostile text is not shown")
	}
	if !strings.Contains(culprits.String(), "It is ham.") {
		t.Errorf("the darkest sentences are %q", culprits.String())
	}
}

func TestHostileTextStaysText(t *testing.T) {
	report := hostileReport(t)
	page := written(t, report.WriteHTML)
	checkPage(t, page)
	if all := page + written(t, report.WriteText); strings.ContainsAny(all, "\x1b\u202e") {
		t.Error("a control character got through")
	}
}

// The sample is the output of release 0.1.0 on a scripted model.
func TestAReportOfTheFirstReleaseOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/report-0.1.0.json")
	if err != nil {
		t.Fatal(err)
	}
	var report audit.Report
	var before, after any
	if err := errors.Join(json.Unmarshal(stored, &report), json.Unmarshal(stored, &before)); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(written(t, report.WriteJSON)), &after); err != nil || !reflect.DeepEqual(before, after) {
		t.Errorf("it changed when it was written again: %v", err)
	}
	if text := written(t, report.WriteText); !strings.Contains(text, "fake on cases.jsonl: 6 cases") {
		t.Error(text)
	}
	if page := written(t, report.WriteHTML); !strings.Contains(page, "This is approved.") {
		t.Error("the page lacks the findings")
	}
}

func TestTheJSONReadsBack(t *testing.T) {
	report := hostileReport(t)
	var got struct {
		Version int
		audit.Report
	}
	if err := json.Unmarshal([]byte(written(t, report.WriteJSON)), &got); err != nil {
		t.Fatal(err)
	}
	if got.Version != 1 || written(t, got.WriteText) != written(t, report.WriteText) {
		t.Errorf("version %d, with other figures:\n%s", got.Version, written(t, got.WriteText))
	}
	if f := got.Results[0].Findings[3]; f.Fault != "stopped" || f.Verdicts[0].Answer != "ham" || f.Verdicts[1].Culprit == nil {
		t.Errorf("the finding after the conversation's three is %+v", f)
	}
}
