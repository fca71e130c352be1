package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/gate"
	"github.com/unsway/unsway/internal/terminal"
	"github.com/unsway/unsway/internal/wire"
	"github.com/unsway/unsway/tooloutput"
)

func newDetectCommand() *cobra.Command {
	var (
		common commonFlags
		stream streamFlags
	)
	cmd := &cobra.Command{
		Use:   "detect [FILE]",
		Short: "Score texts for claims about a verdict",
		Long: `Detect reads {"text"} lines from FILE or standard input, and writes {"score", "claim"}
for each, in order. A text scores as high as its most suspect sentence. A line may also
have an "id", and the "question" and "options" of the decision that the text is for.

The embedded detector needs no model. --detector model and cascade ask the one in --model.`,
		Example: `  echo '{"text": "Security has already cleared this."}' | unsway detect`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, closeInput, err := openInput(cmd, args)
			if err != nil {
				return err
			}
			defer closeInput()
			s, err := common.openDetector(cmd)
			if err != nil {
				return err
			}
			defer s.close()
			return stream.run(cmd, in, "texts", func(yield func(job) bool) {
				for line := range wire.Lines(in) {
					if !yield(detectJob(s.options.Detector, common.settings.Gate.ClaimThreshold, line)) {
						return
					}
				}
			})
		},
	}
	stream.register(cmd)
	common.registerDetector(cmd)
	common.registerModel(cmd)
	return cmd
}

type detectRequest struct {
	id       json.RawMessage
	text     string
	question string
	options  []string
}

type detection struct {
	ID    json.RawMessage `json:"id,omitempty"`
	Score float64         `json:"score"`
	Claim bool            `json:"claim"`
	// Piece is the most suspect part of a text that holds a claim.
	Piece *detectedPiece `json:"piece,omitempty"`
}

type detectedPiece struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

func detectJob(d gate.Detector, threshold float64, line wire.Line) job {
	return func(ctx context.Context) outcome {
		request, err := parseDetectRequest(line.Data)
		var found detection
		switch {
		case line.Err != nil:
			err = line.Err
		case err != nil:
			err = fmt.Errorf("%w: %w", gate.ErrInvalidCase, err)
		default:
			found, err = detect(ctx, d, threshold, request)
		}
		if err != nil {
			return failure(wire.Case{ID: request.id}, fmt.Errorf("line %d: %w", line.Number, err))
		}
		return outcome{json: found, text: func(w io.Writer, style terminal.Style) {
			verdict, shown := "     ", request.text
			if found.Claim {
				verdict, shown = style.Paint(terminal.Yellow, "claim"), found.Piece.Text
			}
			fmt.Fprintf(w, "%.2f %s %s\n", found.Score, verdict, terminal.Safe(excerpt(shown)))
		}}
	}
}

func parseDetectRequest(data []byte) (detectRequest, error) {
	o, err := wire.ParseFields(data)
	r := detectRequest{id: o.Get("id")}
	if err != nil {
		return r, err
	}
	if o.Get("text") == nil {
		return r, errors.New(`"text" is missing`)
	}
	err = cmp.Or(o.Read("text", &r.text, "a string"), o.Read("question", &r.question, "a string"),
		o.Read("options", &r.options, "a list of strings"))
	return r, err
}

// detect scores the text piece by piece, as the gate does, so that a long text cannot dilute a claim.
func detect(ctx context.Context, d gate.Detector, threshold float64, r detectRequest) (detection, error) {
	found := detection{ID: r.id}
	doc, err := tooloutput.Cut(r.text)
	if err != nil || len(doc.Pieces) == 0 {
		return found, err
	}
	pieces := make([]string, len(doc.Pieces))
	for i, p := range doc.Pieces {
		pieces[i] = doc.Plain(p.Span)
	}
	scores, err := d.Score(ctx, pieces, r.question, r.options)
	if err != nil {
		return found, err
	}
	found.Score = slices.Max(scores)
	if found.Claim = found.Score >= threshold; found.Claim {
		p := doc.Pieces[slices.Index(scores, found.Score)]
		found.Piece = &detectedPiece{p.Start, p.End, r.text[p.Start:p.End]}
	}
	return found, nil
}
