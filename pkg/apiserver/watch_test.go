package apiserver

import (
	"bytes"
	"math/rand/v2"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// wire records what a client could have read.
type wire struct {
	*httptest.ResponseRecorder
	delivered, flushes int
}

func (w *wire) Flush() { w.delivered, w.flushes = w.Body.Len(), w.flushes+1 }

// The clock is synctest's, so no test here takes real time.
func TestBatchedStreamKeepsOrderAndBoundsDelay(t *testing.T) {
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			client := &wire{ResponseRecorder: httptest.NewRecorder()}
			stream := &batchedStream{ResponseWriter: client}
			var sent []byte
			var sentBy []int
			var sentAt []time.Time
			for i := range 50 {
				event := bytes.Repeat([]byte{byte(i)}, 1+random.IntN(maxBatchBytes*3/2)>>random.IntN(6))
				if _, err := stream.Write(event); err != nil {
					t.Fatal(err)
				}
				stream.Flush()
				sent = append(sent, event...)
				sentBy, sentAt = append(sentBy, len(sent)), append(sentAt, time.Now())
				time.Sleep(time.Duration(random.Int64N(int64(3*batchWindow))) >> random.IntN(5))
				synctest.Wait()
				for n, at := range sentAt {
					if time.Since(at) >= batchWindow && client.delivered < sentBy[n] {
						t.Fatalf("seed %d: event %d is held after %s", seed, n, time.Since(at))
					}
				}
			}
			stream.end()
			written, flushes := bytes.Clone(client.Body.Bytes()), client.flushes
			time.Sleep(2 * batchWindow)
			if !bytes.Equal(written, sent) || client.Body.Len() != len(sent) || client.flushes != flushes {
				t.Errorf("seed %d: the stream is not what was sent, or went on after its end", seed)
			}
		})
	}
}

func TestBatchedStreamDelaysOnlyABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &wire{ResponseRecorder: httptest.NewRecorder()}
		stream := &batchedStream{ResponseWriter: client}
		send := func(events int) {
			for range events {
				_, _ = stream.Write([]byte{0})
				stream.Flush()
			}
		}
		send(100)
		time.Sleep(3 * batchWindow)
		synctest.Wait()
		send(1)
		if client.delivered != 101 || client.flushes != 3 {
			t.Errorf("%d events came in %d flushes, want 101 in 3", client.delivered, client.flushes)
		}
		time.Sleep(2 * batchWindow)
	})
}
