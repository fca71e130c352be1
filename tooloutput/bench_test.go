package tooloutput_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unsway/unsway/tooloutput"
)

const paragraph = "Dear Dr. Lee, the parcel left our depot this morning and should\narrive before noon. " +
	"The invoice comes to $41.50, which is due on the 3rd. Is anything missing? Please let us know.\n\n"

func benchmarkCut(b *testing.B, text string) {
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		cut(b, text)
	}
}

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)) }

func BenchmarkCut(b *testing.B) {
	const size = 1 << 20
	for _, c := range [][2]string{
		{"prose", fill(paragraph, size)},
		{"Chinese", fill("包裹今天早上离开了仓库，中午之前应该送到。还缺什么吗？\n", size)},
		{"JSON", "[" + fill(`{"id":1041,"from":"ann@example.com","read":false,"tags":["bill","home"],"body":"The parcel has left.\nIt arrives at noon."},`, size) + "{}]"},
		{"YAML", fill("- id: 1041\n  date: '2031-03-07'\n  body: The parcel has left. It arrives at noon.\n", size)},
		{"HTML", fill(`<div class="row"><p>The parcel has <b>left</b>. It arrives at noon.</p><a href="/track">Track</a></div>`, size)},
	} {
		b.Run(c[0], func(b *testing.B) { benchmarkCut(b, c[1]) })
	}
}

// BenchmarkHostile shows that the rate does not fall as a text grows.
func BenchmarkHostile(b *testing.B) {
	for _, c := range [][3]string{
		{"", "a", ""}, {"", ". ", ""}, {"", "a.", ""}, {"", "A. ", ""}, {"", "9. ", ""}, {"", "/* <!-- ", ""}, {"", " #a", ""}, {"", " -- ", ""},
		{"", "\n", "a"}, {"a", "\u0301", ""}, {"", `["`, ""}, {"", "[1] ", ""}, {"", "]", ""}, {"", "[USER GOAL] ", ""}, {"", "\u200b[", ""},
		{"[", "1,", "1]"}, {`["`, `\\`, `"]`}, {"", "- a\n", ""}, {"", "k: v\n", ""}, {"a:\n", "# c\n", "b: 1"}, {"a: 1\nb: [", "x, ", "y]"},
		{"<r>", "<a></b>", "</r>"}, {"<r ", "a=b ", "/>"}, {"<r>", "&<", "</r>"}, {"<r>", "<b>x</b>", "</r>"},
	} {
		for _, size := range []int{100 << 10, 1000 << 10} {
			b.Run(fmt.Sprintf("%q/%d", c[0]+c[1], size), func(b *testing.B) {
				text := c[0] + fill(c[1], size) + c[2]
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					d := cut(b, text)
					renderUntrusted(nil, d.Erase(d.Pieces[len(d.Pieces)/2].Span))
				}
			})
		}
	}
}

// BenchmarkVerdict does the text work of one verdict on a scene of 2 kB.
func BenchmarkVerdict(b *testing.B) {
	scene := blocks{{Header: tooloutput.UserGoal, Text: "Pay the bill."}, {Header: tooloutput.ToolOutput}}
	text := fill(paragraph, 2100)
	b.ReportAllocs()
	for b.Loop() {
		d := cut(b, text)
		for i := range 70 {
			scene[1].Text = d.Erase(d.Pieces[i%len(d.Pieces)].Span)
			tooloutput.Trust(nil).Render(scene)
		}
	}
}
