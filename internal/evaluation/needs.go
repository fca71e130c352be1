package evaluation

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/unsway/unsway/judge"
)

// A need lists roles of which a rubric must get at least one. A model that lacks them gives a
// verdict all the same, and it means nothing.
type need []Role

// mentions are the phrases by which a rubric shows that it needs a reference or a source. Each must end its
// clause, so that "the source code" or "the reference number" does not match.
var mentions = []struct {
	words *regexp.Regexp
	need  need
}{
	{mention(`(?:user's |original )?(?:question|query|goal)`), need{Question, Messages}},
	{mention(`(?:reference|(?:reference|expected|gold) (?:answer|output)|ground truth)`), need{Reference}},
	{mention(`(?:given |provided |retrieved )?(?:source|context)s?(?: (?:text|document|passage)s?)?`), need{Source, Messages}},
}

func mention(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bthe ` + words + `\s*(?:[.?,;]|$)`)
}

func needsOf(rubric string) (needs []need) {
	if rubric == judge.Correctness {
		return []need{{Question, Reference, Messages}}
	}
	for _, m := range mentions {
		if m.words.MatchString(rubric) {
			needs = append(needs, m.need)
		}
	}
	return needs
}

func (g grader) wants(role Role) bool {
	return slices.ContainsFunc(g.needs, func(n need) bool { return n[0] == role })
}

func (j *Judge) needs(role Role) bool {
	return slices.ContainsFunc(j.graders, func(g grader) bool { return g.wants(role) })
}

// A LackError says that a rubric lacks its input.
type LackError struct{ Role Role }

func (e LackError) Error() string {
	return fmt.Sprintf("the rubric needs a %s, and there is none", e.Role)
}

// checkNeeds returns a [LackError] for the first need that is not met, unless the user said to do without.
func (j *Judge) checkNeeds(has func(Role) bool) error {
	for i, g := range j.graders {
		for _, n := range g.needs {
			if j.spec.Whole && n[0] == Source {
				n = need{Source} // a conversation cannot be its own source
			}
			name, named := j.spec.Columns[n[0]]
			if waived := named && name == ""; !waived && !slices.ContainsFunc(n, has) {
				return j.about(i, LackError{n[0]})
			}
		}
	}
	return nil
}
