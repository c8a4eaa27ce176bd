package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// escaper passes text on with its control codes spelled out. Each Write stays
// in one piece, whichever goroutine makes it.
type escaper struct {
	mu  sync.Mutex
	out io.Writer
}

func (e *escaper) Write(text []byte) (int, error) {
	escaped := escape(string(text))
	e.mu.Lock()
	defer e.mu.Unlock()
	if _, err := io.WriteString(e.out, escaped); err != nil {
		return 0, err
	}
	return len(text), nil
}

// isControl reports whether a terminal would act on r instead of showing it.
func isControl(r rune) bool {
	if r < unicode.MaxLatin1 {
		return r != '\n' && r != '\t' && unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// escape spells control codes as JSON and quoted YAML do, so that documents in
// those formats keep their meaning. Bytes that are not UTF-8 become U+FFFD,
// because some terminals read them as C1 codes.
func escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// oneLine keeps a job's text from posing as further lines of a report.
func oneLine(text string) string {
	return escape(strings.Join(strings.Fields(text), " "))
}

// shorten cuts text to at most limit characters.
func shorten(text string, limit int) string {
	const ellipsis = "..."
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-len(ellipsis)]) + ellipsis
}
