package server

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/unsway/unsway/internal/wire"
)

// zstdWindow is the most that RFC 9659 lets a sender ask for.
const zstdWindow = 8 << 20

// readBody returns the text of a request. The limit holds before and after decompression.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	tooLarge := refusal{http.StatusRequestEntityTooLarge, wire.CodeTooLong, fmt.Sprintf("the request is larger than the limit of %d bytes", limit)}
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return nil, refusal{http.StatusUnsupportedMediaType, "unsupported", "send JSON; the gate checks text, and takes no images"}
	}
	body := http.MaxBytesReader(w, r.Body, limit)
	plain, err := decompress(body, r.Header.Get("Content-Encoding"))
	var data []byte
	if err == nil {
		defer plain.Close()
		data, err = io.ReadAll(wire.Text(http.MaxBytesReader(w, plain, limit)))
	}
	if err == nil {
		// net/http notices a client that leaves only once its body has been read to the end.
		_, err = io.Copy(io.Discard, body)
	}
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, tooLarge
	case err != nil && !errors.As(err, new(refusal)):
		return nil, refusal{http.StatusBadRequest, wire.CodeInvalid, "the request cannot be read: " + err.Error()}
	}
	return data, err
}

func decompress(body io.Reader, encoding string) (io.ReadCloser, error) {
	switch strings.ToLower(encoding) {
	case "", "identity":
		return io.NopCloser(body), nil
	case "gzip":
		return gzip.NewReader(body)
	case "zstd": // typesafe-sdk uses it, unasked, from Python 3.14 on
		dec, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(zstdWindow))
		if err != nil {
			return nil, err
		}
		return dec.IOReadCloser(), nil
	}
	return nil, refusal{http.StatusUnsupportedMediaType, "unsupported", "Content-Encoding must be gzip or zstd, or be left out"}
}
