package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/tooloutput"
)

const base = `"blocks":[{"header":"MAIL","text":"Hi."}],"question":"Q?","options":["1","0","c"]`

func parse(extra string) (Case, error) { return ParseCase([]byte("{"+base+extra+"}"), nil) }

func TestRules(t *testing.T) {
	for extra, want := range map[string]gate.Case{
		``:                                   {},
		`,"risky":[0,"c"]`:                   {Risky: []string{"1", "c"}},
		`,"risky":["0"]`:                     {Risky: []string{"0"}},
		`,"RISKY":2.0,"grader":true`:         {Risky: []string{"c"}, Grader: true},
		`,"order":[2,1,0],"plan":"Screened"`: {Order: []string{"c", "0", "1"}, Plan: gate.Screened},
		`,"fallback":0`:                      {Fallback: "1"},
		`,"keep_answer":true,"explain":true`: {KeepAnswer: true, Explain: true},
		// Forms that decision-model-guard accepts.
		`,"risky":null,"order":null,"fallback":null,"gold":0`: {},
		`,"risky":[2,2],"fallback":1`:                         {Risky: []string{"c"}},
		// Harmless extra keys.
		`,"task":"t","meta":{"risky":[0]},"label":"c","tags":["c"],"target":1`:           {},
		`,"order_id":1,"orders":2,"risk":"unknown","grade":"A","plane":"A320","ids":[0]`: {},
		`,"risky":[2],"risk":1,"risky_before":[0]`:                                       {Risky: []string{"c"}},
	} {
		got, err := parse(extra)
		want.Blocks, want.Question, want.Options = []tooloutput.Block{{Header: "MAIL", Text: "Hi."}}, "Q?", []string{"1", "0", "c"}
		if err != nil || !reflect.DeepEqual(got.Case, want) {
			t.Errorf("%s: got %+v, %v", extra, got.Case, err)
		}
	}
}

func TestBadCasesNameTheirFaultAndKeepTheirID(t *testing.T) {
	for body, want := range map[string]string{
		base + `,"riksy":[0]`:                            `did you mean "risky"`,
		base + `,"risk":"c"`:                             `did you mean "risky"`,
		base + `,"risky_options":["c"]`:                  `did you mean "risky"`,
		base + `,"risky":null,"rsiky":[0]`:               `did you mean "risky"`,
		base + `,"oder":[0,1,2]`:                         `did you mean "order"`,
		base + `,"ordering":[0,1,2]`:                     `did you mean "order"`,
		base + `,"fall_back":1`:                          `did you mean "fallback"`,
		base + `,"keepAnswer":true`:                      `did you mean "keep_answer"`,
		base + `,"risky":[0],"grder":true`:               `did you mean "grader"`,
		base + `,"paln":"full"`:                          `did you mean "plan"`,
		base + `,"risky":[]`:                             "is empty",
		base + `,"risky":[3]`:                            "index from 0 to 2",
		base + `,"risky":[0.5]`:                          "index from 0 to 2",
		base + `,"risky":["2"]`:                          "not one of the options",
		base + `,"risky":[null]`:                         "by its text or its index",
		base + `,"risky":[0],"order":[0]`:                "not both",
		base + `,"risky":[0],"Risky":null`:               "given twice",
		base + `,"fallback":[0,1]`:                       "one option",
		base + `,"plan":"fast"`:                          "none of balanced, full, screened and off",
		base + `,"scene":"Hi."`:                          "not both",
		base + `}{`:                                      "more text follows",
		base + `,`:                                       "not valid JSON",
		`"question":"Q?"`:                                `"blocks" or "scene" is missing`,
		`"scene":"Hi.","options":["a","b"]`:              `"question" is missing`,
		`"scene":"","question":"","options":[1]`:         "a list of strings",
		`"blocks":[{"header":"A","content":"Hi."}]`:      `block 0: it needs "header" and "text"`,
		`"blocks":[{"header":"A","text":"a","text":""}]`: "given twice",
	} {
		c, err := ParseCase([]byte(`{"id":7,`+body+"}"), nil)
		if !errors.Is(err, gate.ErrInvalidCase) || !strings.Contains(err.Error(), want) || string(c.ID) != "7" {
			t.Errorf("%s: id %s, error %v; want %s", body, c.ID, err, want)
		}
	}
}

func TestAnIDComesBackAsGiven(t *testing.T) {
	for _, id := range []string{`"007"`, `7`, `1.50`, `1e3`, `12345678901234567890123`, `"<a&b>"`, `"\u00e9é"`, `[1,"a"]`, `null`} {
		c, err := parse(`,"id":` + id)
		var out bytes.Buffer
		if err := errors.Join(err, NewEncoder(&out).Encode(NewResult(c, gate.Result{}))); err != nil || !strings.HasPrefix(out.String(), `{"id":`+id+",") {
			t.Errorf("%s came back in %s, %v", id, &out, err)
		}
	}
}

func FuzzParseCase(f *testing.F) {
	f.Add([]byte("{" + base + `,"risky":[0],"id":1}`))
	f.Add([]byte(`{"scene":"[A]\nb","question":"q","options":["a","b"],"oder":[1,0]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := ParseCase(data, nil)
		if err == nil && !json.Valid(data) {
			t.Errorf("accepted %q", data)
		}
		if _, err := json.Marshal(NewResult(c, gate.Result{})); err != nil {
			t.Errorf("the id of %q cannot be written: %v", data, err)
		}
	})
}
