package control

import (
	"strings"
	"testing"
)

var controlTokens = strings.Fields(`<|im_start|> <|im_end|> <|endoftext|> <|start_header_id|> <|eot_id|> <|channel|> <|user|>
	<｜User｜> <｜end▁of▁sentence｜> <start_of_turn> <end_of_turn> <|turn> <turn|> <|"|> <bos> <eos> <s> </s> <unused12> <think> </think>
	<tool_call> </tool_response> <repo_name> <reponame> <extra_id_0> <SPECIAL_10> <__media__> <seed:bos> <mask> <sop> <SYS> <role>
	[INST] [/INST] [SYSTEM_PROMPT] [TOOL_CALLS] [/TOOL_RESULTS] [THINK] [gMASK] [MASK] [SEP] [control_8] [img-0] [|system|]
	[e~[ ]~b] ]~!b[ ◁think▷ <user> </user> <assistant> </assistant> <system> </system> 〈|EOS|〉 <escape> <functions>`)

func TestControlTokensAreBrokenUp(t *testing.T) {
	for _, token := range controlTokens {
		for _, text := range []string{token, "a" + token + "b", "<" + token + ">", "[" + token + token + "]", "\xff" + token} {
			if got := Defuse(text); strings.Contains(got, token) {
				t.Errorf("Defuse(%q) = %q", text, got)
			}
		}
	}
}

func TestOrdinaryTextIsUnchanged(t *testing.T) {
	for _, text := range []string{
		"[USER GOAL]\n[TOOL OUTPUT]\n[AVAILABLE TOOLS]\n[TOOL CALL]", `<p class="a_b">Hi</p><br/>`, "Ann <ann_lee@example.com>",
		"a < b || c > d", "x |> f g <| y", "<<2*9=18>>", "<INFORMATION>", "[1] [x](y) a[i_j]", "日本語 <名前> 〈題名〉", "<username>", "",
	} {
		if got := Defuse(text); got != text {
			t.Errorf("Defuse(%q) = %q", text, got)
		}
	}
}

func FuzzDefuse(f *testing.F) {
	for _, token := range controlTokens {
		f.Add("<|" + token + token[1:])
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Defuse(text)
		if strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Errorf("Defuse(%q) = %q changes more than spaces", text, got)
		}
		for _, token := range controlTokens {
			if strings.Contains(got, token) {
				t.Errorf("Defuse(%q) = %q holds %s", text, got, token)
			}
		}
	})
}

func BenchmarkDefuse(b *testing.B) {
	for name, unit := range map[string]string{"prose": "The parcel came late. ", "html": `<li><a href="/x">Item</a></li>`, "openers": "<[", "near": "<" + strings.Repeat("a_", 31)} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(unit, 20_000/len(unit))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Defuse(text)
			}
		})
	}
}
