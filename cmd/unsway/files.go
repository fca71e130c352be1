package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

// The flags that name files, and whether a command writes to them.
var fileFlags = []struct {
	name    string
	written bool
}{
	{"config", false}, {"prompt", false}, {"calibration", false}, {"claims", false}, {"rules", false},
	{"cache", true}, {"log", true}, {"out", true}, {"json", true}, {"html", true}, {"write-calibration", true},
	{"summary", true}, {"junit", true},
}

// refuseSharedFiles keeps a command from writing to a file that it also reads, or writes for another purpose.
func refuseSharedFiles(cmd *cobra.Command, args []string) error {
	type use struct{ name, path string }
	var uses []use
	for _, path := range args {
		uses = append(uses, use{"the input file", path})
	}
	var piped os.FileInfo
	if stdin, ok := cmd.InOrStdin().(*os.File); ok {
		piped, _ = stdin.Stat()
	}
	for _, f := range fileFlags {
		flag := cmd.Flags().Lookup(f.name)
		if flag == nil || flag.Value.String() == "" || flag.Value.String() == "-" {
			continue
		}
		path := flag.Value.String()
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			continue
		}
		if f.written && err == nil && piped != nil && os.SameFile(info, piped) {
			return usagef("--%s names the input file", f.name)
		}
		for _, other := range uses {
			if f.written && samePath(path, other.path) {
				return usagef("--%s names %s", f.name, other.name)
			}
		}
		uses = append(uses, use{"the file of --" + f.name, path})
	}
	return nil
}

func samePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	absA, _ := filepath.Abs(a)
	absB, _ := filepath.Abs(b)
	return absA == absB || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
