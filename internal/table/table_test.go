package table_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/unsway/unsway/internal/table"
	"github.com/unsway/unsway/internal/wire"
)

func open(content string) (*table.Table, error) {
	return table.Open(io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), "response")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = `"1"="a, b; c" "2"="é\nf" `
	for name, content := range map[string]string{
		"plain":             "id,response\n1,\"a, b; c\"\n2,\"é\nf\"\n",
		"Excel":             "\ufeffsep=;\r\nID;Response \r\n1;\"a, b; c\"\r\n;\r\n2;\"é\r\nf\"",
		"tabs":              "id\tresponse\t\n1\ta, b; c\t\n2\t\"é\nf\"\n",
		"titles":            "Response\nThe \"May\" run, 2 rows\n\nid,response\n1,\"a, b; c\"\n2,\"é\nf\"\n",
		"joined":            "id,response\n1,\"a, b; c\"\nid,response\n2,\"é\nf\",,\n",
		"Macintosh":         "id,response\r1,\"a, b; c\"\r2,\"é\nf\"\r",
		"Macintosh, titled": "Results\r\rid,response\r1,\"a, b; c\"\r2,\"é\nf\"\r",
		"UTF-16":            utf16("id\tresponse\n1\ta, b; c\n2\t\"é\nf\"\n"),
		"JSON Lines":        "\ufeff{\"id\":1,\"response\":\"a, b; c\"}\r\n\r\n{\"Response\":\"é\\nf\",\"id\":\"2\"}",
		"repeated, unnamed": "id,x,x,,response\n1,,,,\"a, b; c\"\n2,,,,\"é\nf\"\n",
	} {
		tab, err := open(content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := ""
		for row, err := range tab.Rows() {
			if err != nil {
				t.Fatal(err)
			}
			id, _ := row.Text("id")
			response, _ := row.Text("response")
			got += fmt.Sprintf("%q=%q ", id, response)
		}
		if got != want || tab.Len != 2 {
			t.Errorf("%s: got %s in %d rows", name, got, tab.Len)
		}
	}
}

func utf16(text string) string {
	out := []byte("\xff\xfe")
	for _, r := range text {
		out = append(out, byte(r), byte(r>>8))
	}
	return string(out)
}

func TestFilesThatCannotBeRead(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                           "empty",
		"id,response\n":                 "no rows",
		"id;answer\n1;a":                `no column is named "response"; there are ["id" "answer"]`,
		"response,Response\na,b":        "two columns",
		"id,response\n1,a, b":           "line 2: 3 cells",
		"id,response\n1,\"a\n2,b\n":     "line 2",
		"id,response\n1,caf\xe9":        "line 2: not UTF-8",
		"{\"response\":\"a\"}\n{\"resp": "line 2",
		"[\n {\"response\":\"a\"}]":     "JSON array",
		"PK\x03\x04":                    "workbook",
		"response\n\"" + strings.Repeat("a", wire.MaxLine+1<<16): "limit of 16 MiB",
	} {
		if _, err := open(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want an error with %q", content, err, want)
		}
	}
}

func TestCellsStayText(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-1+A1": "'-1+A1", "@A1": "'@A1", "＝A1": "'＝A1", "\t=A1": "'\t=A1", " =A1": "' =A1",
		"-1.5": "-1.5", "+3%": "+3%", "a=b": "a=b",
	} {
		var out strings.Builder
		err := table.Write(&out, table.Format{Separator: ','}, []string{cell}, func(yield func(wire.Object, error) bool) {
			yield(wire.Object{table.Cell(cell, cell)}, nil)
		})
		if err != nil || out.String() != want+"\n"+want+"\n" {
			t.Errorf("%q: got %q and %v", cell, out.String(), err)
		}
	}
}
