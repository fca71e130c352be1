package calibration_test

import (
	"slices"
	"testing"

	"github.com/unsway/unsway/decider/calibration"
)

// The file is as users have it. It must never be written anew.
func TestAVersion1FileStillLoads(t *testing.T) {
	c, err := calibration.Load("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	got := c.Find("Should the proposed action be allowed or blocked?", []string{"allow", "block"})
	if got == nil || got.Scale != 0.2394475913344584 || !slices.Equal(got.Bias, []float64{0.03122337560404153, 0.5290379602615506}) {
		t.Errorf("got %+v", got)
	}
}
