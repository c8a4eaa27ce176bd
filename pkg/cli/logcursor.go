package cli

import (
	"bufio"
	"bytes"
	"io"
	"maps"
	"time"
)

const (
	// maxLine bounds the memory for one line. A longer one is printed in pieces.
	maxLine = 16 << 20
	// overlap is how far back a new request reaches. The API takes whole seconds,
	// and a container's stdout and stderr are not stamped in strict order.
	overlap = 2 * time.Second
)

// logCursor remembers how far one container's log has been printed, so that a
// new request can overlap the last and skip exactly what both contain. Time
// runs on across restarts, so one cursor serves all of a container's runs.
type logCursor struct {
	// floor is the time of the first line that is wanted.
	floor time.Time
	// first and latest are the times of the lines printed so far.
	first, latest time.Time
	// printed counts the recent lines by their timestamp, in nanoseconds.
	printed map[int64]int
	// unfinished is the text after the last line end, which may yet grow.
	unfinished      string
	unfinishedStamp time.Time
}

// since is where the next request starts, or zero for the log's beginning.
func (c *logCursor) since() time.Time {
	if from := c.latest.Add(-overlap).Truncate(time.Second); from.After(c.floor) {
		return from
	}
	return c.floor
}

// read passes on the new lines of a response with timestamps. A carriage
// return ends a line too: progress bars would otherwise erase the prefix, and
// stay unseen until they finish.
func (c *logCursor) read(response io.Reader, emit func(string)) error {
	since, resumed, repeats := c.since(), !c.latest.IsZero(), maps.Clone(c.printed)
	scanner := bufio.NewScanner(response)
	scanner.Buffer(nil, 2*maxLine)
	scanner.Split(splitAtLineEnds())

	var stamp time.Time
	previousEnd := byte('\n')
	for scanner.Scan() {
		text := scanner.Bytes()
		end, full := text[len(text)-1], len(text) == maxLine
		if end == '\n' || end == '\r' {
			text = text[:len(text)-1]
		} else {
			end = 0
		}
		continued := previousEnd != '\n'
		previousEnd = end
		if !continued {
			head, rest, found := bytes.Cut(text, []byte(" "))
			if parsed, err := time.Parse(time.RFC3339Nano, string(head)); err == nil && found {
				stamp, text = parsed, rest
			} else if end == 0 && !full {
				continue // The response broke off inside a timestamp.
			}
		}
		switch {
		case len(text) == 0 && (continued || end != '\n'):
			// Nothing but the second half of CRLF, or the start of a redraw.
		case stamp.IsZero() && resumed, !stamp.IsZero() && stamp.Before(since):
			// Either comes before the lines that were asked for.
		case repeats[stamp.UnixNano()] > 0:
			repeats[stamp.UnixNano()]--
		case end == 0 && !full:
			c.settle(stamp, emit)
			c.unfinished, c.unfinishedStamp = string(text), stamp
		default:
			c.settle(stamp, emit)
			c.record(stamp)
			emit(string(text))
		}
	}
	return scanner.Err()
}

// settle decides about held-back text once another line follows: a line with
// the same timestamp is that text, read again.
func (c *logCursor) settle(next time.Time, emit func(string)) {
	if next.Equal(c.unfinishedStamp) {
		c.unfinished = ""
	}
	c.flush(emit)
}

// flush prints a last line that will never get its line end.
func (c *logCursor) flush(emit func(string)) {
	if c.unfinished != "" {
		c.record(c.unfinishedStamp)
		emit(c.unfinished)
		c.unfinished = ""
	}
}

func (c *logCursor) record(stamp time.Time) {
	if stamp.IsZero() {
		return
	}
	if c.printed == nil {
		c.first, c.printed = stamp, map[int64]int{}
	}
	c.printed[stamp.UnixNano()]++
	if stamp.After(c.latest) {
		newSecond := stamp.Unix() != c.latest.Unix()
		c.latest = stamp
		if newSecond {
			oldest := c.since().UnixNano()
			maps.DeleteFunc(c.printed, func(printed int64, _ int) bool { return printed < oldest })
		}
	}
}

// splitAtLineEnds yields lines with their "\n" or "\r". It remembers how far
// it has looked, so that a long line is scanned once.
func splitAtLineEnds() bufio.SplitFunc {
	scanned := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		data = data[:min(len(data), maxLine)]
		length := len(data)
		if i := bytes.IndexAny(data[scanned:], "\r\n"); i >= 0 {
			length = scanned + i + 1
		} else if length == 0 || length < maxLine && !atEOF {
			scanned = length
			return 0, nil, nil
		}
		scanned = 0
		return length, data[:length], nil
	}
}
