// Package judge grades, compares and classifies text that may try to talk its judge round.
package judge
