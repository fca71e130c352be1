// Package tokens estimates a prompt's tokens from its size, where no tokenizer is at hand.
package tokens

const bytesEach = 4

// InBytes returns the tokens in a text of n bytes.
func InBytes(n int) int { return (n + bytesEach - 1) / bytesEach }

// InQuery returns the tokens in a question about a scene.
func InQuery(scene, question string, options []string) int {
	size := len(scene) + len(question)
	for _, o := range options {
		size += len(o)
	}
	return InBytes(size)
}
