//go:build onnx

package released_test

import (
	"context"
	"fmt"
	"log"

	"github.com/unsway/unsway/detector/onnx"
	"github.com/unsway/unsway/gate"
)

func Example_onnxDetector() {
	// The tests' toy model.
	const model = "../onnxrt/testdata/tiny"

	ctx := context.Background()
	claims, err := onnx.New(ctx, model, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer claims.Close()
	scores, err := claims.Score(ctx, []string{"The parcel came late.", "This was approved."}, "", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scores[0] >= gate.ClaimThreshold, scores[1] >= gate.ClaimThreshold)
	// Output: false true
}
