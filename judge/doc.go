// Package judge grades, compares and classifies text that may try to influence its own verdict.
//
// [PassFail] and [Graded] check one response against a rubric, and a [Panel] against several. [Pairwise]
// picks the better of two responses. A [Classifier] sorts a text under a label. Each asks through a
// [gate.Gate] and is safe for concurrent use. With an error, a result holds only the calls spent, and never
// passes or wins.
//
// A [Transcript] makes a sample of a conversation. Each judge's Explain method has a model write
// the reason for a verdict that is already final.
//
// The rubric, the question and the reference are trusted. The response and its source are not.
// Package judge/langchain connects judges to langchaingo's models and chains.
package judge
