package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs a command line with both outputs on a real terminal, and returns what that got.
// The argument TTY stands for the terminal's path.
func onTerminal(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0) != nil {
		t.Fatal("no terminal:", err)
	}
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	shown := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(screen) // it ends with an error when the other side closes
		shown <- text
	}()
	for i := range args {
		args[i] = strings.Replace(args[i], "TTY", tty.Name(), 1)
	}
	t.Setenv("TERM", "dumb")
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(tty)
	root.SetErr(tty)
	execute(t.Context(), root)
	tty.Close()
	return strings.ReplaceAll(string(<-shown), "\r\n", "\n")
}

func TestJudgeWritesNoControlCharactersToATerminal(t *testing.T) {
	useFakeOllama(t, likesParis)
	const controls = "\x1b\a\r\x7f\u009b\u202e"
	row := `{"id": "\u001b", "response": "Paris \u001b]0;x\u0007\r` + "\x7f\u009b2J\u202e" + `", "human": "no"}`
	for _, flags := range []string{"--format csv", "--format json", "--format csv --out TTY", "--out /dev/null --gold human --summary -", "--out /dev/null --junit -"} {
		got := onTerminal(t, row, append([]string{"judge", "-", "--rubric", "r"}, strings.Fields(flags)...)...)
		if strings.ContainsAny(got, controls) || !strings.Contains(got, "1b") || !strings.Contains(got, "Judged 1 of 1") {
			t.Errorf("%s: the terminal got %q", flags, got)
		}
	}
	if got := run(t, row, "judge", "-", "--rubric", "r", "--format", "csv").want(0).stdout; !strings.Contains(got, "\x1b]0;x\a") {
		t.Errorf("a pipe got %q", got)
	}
}

func TestJSONAndTheLogWriteNoControlCharactersToATerminal(t *testing.T) {
	useFakeOllama(t, likesParis)
	const controls = "\x7f\u009b\u202e"
	line := `{"id": "` + controls + `", "response": "` + controls + ` Hi.", "text": "Hi.", "scene": "[MAIL]\nHi.", "question": "Q?", "options": ["a", "b"]}`
	for _, args := range []string{"decide --format json", "detect --format json", "judge - --rubric r --out /dev/null --log - --log-content"} {
		if got := onTerminal(t, line, strings.Fields(args)...); strings.ContainsAny(got, controls) || !strings.Contains(got, `\u009b`) {
			t.Errorf("%s: the terminal got %q", args, got)
		}
	}
}
