// Package released has no code. Its tests hold the Go programs and snippets of the README and docs
// of release 0.1.0, which must keep working. Each stands as it was published, between the lines that
// give it its inputs and check its result. Only a fixed server address has been replaced.
//
// Never change one to make it pass, unless CHANGELOG.md gives users the same upgrade step.
package released
