package scorecard

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/unsway/unsway/internal/evaluation"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/judge"
)

type testCase struct {
	XMLName xml.Name `xml:"testcase"`
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// failure says why a row that has a verdict is a failed test, and is empty if it is none.
func (c *Card) failure(row Row) string {
	switch j := c.judge; {
	case j.HasPass() && !j.Passes(row.Grades...):
		return "the response does not pass"
	case j.Kind == evaluation.Pairwise && row.Grades[0].Verdict == string(judge.WinnerB):
		return "the other response wins"
	case !j.HasPass() && j.Kind != evaluation.Pairwise && row.Gold != "" && !c.Agrees(row):
		return "the gold label is " + row.Gold
	}
	return ""
}

// WriteJUnit writes a suite of that name with a test for each row, and one with a test for each
// pass mark. The rows must be those that the card has counted.
func (c *Card) WriteJUnit(w io.Writer, name string, s Summary, rows iter.Seq2[Row, error]) error {
	name = terminal.Safe(name)
	var marks []testCase
	missed := 0
	for _, m := range s.Marks {
		test := testCase{Name: terminal.Safe(strings.TrimSpace(m.Name + " " + m.Criterion)), Class: name, Output: m.String()}
		if !m.Met {
			test.Failure, test.Output, missed = &problem{Message: m.String()}, "", missed+1
		}
		marks = append(marks, test)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	out := xml.NewEncoder(w)
	out.Indent("", "  ")
	all, suite := group("testsuites", "unsway judge", s.Rows+len(marks), c.failures+missed, s.Errors), group("testsuite", name, s.Rows, c.failures, s.Errors)
	if err := errors.Join(out.EncodeToken(all), out.EncodeToken(suite)); err != nil {
		return err
	}
	for row, err := range rows {
		if err == nil {
			err = out.Encode(c.testOf(row, name))
		}
		if err != nil {
			return err
		}
	}
	err := out.EncodeToken(suite.End())
	if marks != nil {
		suite = group("testsuite", name+": pass marks", len(marks), missed, 0)
		err = errors.Join(err, out.EncodeToken(suite), out.Encode(marks), out.EncodeToken(suite.End()))
	}
	return errors.Join(err, out.EncodeToken(all.End()), out.EncodeToken(xml.CharData("\n")), out.Close())
}

func group(element, name string, tests, failures, errs int) xml.StartElement {
	attr := func(name string, value any) xml.Attr {
		return xml.Attr{Name: xml.Name{Local: name}, Value: fmt.Sprint(value)}
	}
	return xml.StartElement{Name: xml.Name{Local: element}, Attr: []xml.Attr{
		attr("name", name), attr("tests", tests), attr("failures", failures), attr("errors", errs),
	}}
}

// testOf spells out control characters, which XML cannot hold and a CI log would obey.
func (c *Card) testOf(row Row, class string) testCase {
	test := testCase{Name: terminal.Safe(rowName(row.Place, row.ID)), Class: class}
	if row.Err != nil {
		test.Error = &problem{Message: terminal.Safe(row.Err.Error())}
		return test
	}
	lines := c.judge.Describe(row.Result)
	for i := range lines {
		lines[i] = terminal.Safe(lines[i])
	}
	if test.Output = strings.Join(lines, "\n"); c.failure(row) != "" {
		test.Failure, test.Output = &problem{terminal.Safe(c.failure(row)), test.Output}, ""
	}
	return test
}
