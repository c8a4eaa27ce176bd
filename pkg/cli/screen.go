package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// screen redraws a report in place on a terminal. It is the only source of
// control codes in the output.
type screen struct {
	out io.Writer
	// size returns the terminal's columns and rows.
	size func() (int, int)
	// drawn is the number of rows of the latest frame.
	drawn int
}

// screenOf returns nil unless out is a terminal that can move its cursor.
func screenOf(out *os.File) *screen {
	fd := int(out.Fd())
	if !term.IsTerminal(fd) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &screen{out: out, size: func() (int, int) {
		columns, rows, err := term.GetSize(fd)
		if err != nil || columns == 0 || rows == 0 {
			return 80, 24
		}
		return columns, rows
	}}
}

// draw replaces the previous frame. Rows that have scrolled away cannot be
// replaced, so every frame but the last is cut to the terminal's height.
func (s *screen) draw(lines []string, last bool) error {
	const (
		cursorUp   = "\x1b[%dA"
		eraseBelow = "\r\x1b[J"
		// Wide characters would otherwise wrap into rows that we do not count.
		wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
	)
	columns, height := s.size()
	var rows []string
	for _, line := range lines {
		text := []rune(escape(line))
		for len(text) > columns {
			rows, text = append(rows, string(text[:columns])), text[columns:]
		}
		rows = append(rows, string(text))
	}
	if limit := max(height-1, 1); len(rows) > limit && !last {
		rows = append(rows[:limit-1], "...")
	}
	var frame strings.Builder
	if s.drawn > 0 {
		fmt.Fprintf(&frame, cursorUp, s.drawn)
	}
	frame.WriteString(eraseBelow + wrapOff + strings.Join(rows, "\n") + "\n" + wrapOn)
	s.drawn = len(rows)
	_, err := io.WriteString(s.out, frame.String())
	return err
}
