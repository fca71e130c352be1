package chat

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// unreadable stands for an attachment that is not text.
const unreadable = "The agent was shown an image or file that cannot be shown here."

// attachmentText returns all the text in a part of any kind, such as a document or a search result.
func attachmentText(part gjson.Result) string {
	var texts []string
	var collect func(object gjson.Result, depth int)
	collect = func(object gjson.Result, depth int) {
		object.ForEach(func(key, value gjson.Result) bool {
			switch {
			case slices.Contains([]string{"type", "media_type", "cache_control"}, key.Str):
			case value.Type == gjson.JSON && depth < maxPartDepth:
				collect(value, depth+1)
			case key.Str == "file_id":
				texts = append(texts, unreadable)
			case key.Str == "url" || key.Str == "image_url" || key.Str == "file_data" || key.Str == "data" && object.Get("type").Str != "text":
				texts = append(texts, fileText(Text(value)))
			default:
				texts = append(texts, Text(value))
			}
			return true
		})
	}
	collect(part, 0)
	return strings.Join(texts, "\n\n")
}

// maxPartDepth is the nesting from which the rest of a part is taken as JSON text.
const maxPartDepth = 8

// fileText returns the text of a file that is given in base64 or as a data URL.
func fileText(file string) string {
	header, body, hasComma := strings.Cut(file, ",")
	var err error
	switch isData := hasComma && strings.HasPrefix(header, "data:"); {
	case isData && !strings.HasSuffix(header, ";base64"):
		file, err = url.PathUnescape(body)
	case isData:
		file = body
		fallthrough
	default:
		data, notBase64 := base64.StdEncoding.DecodeString(file)
		if notBase64 != nil {
			// It is a link to the file.
			return file + "\n\n" + unreadable
		}
		file = string(data)
	}
	if err != nil || !utf8.ValidString(file) || strings.ContainsRune(file, 0) {
		return unreadable
	}
	return file
}
