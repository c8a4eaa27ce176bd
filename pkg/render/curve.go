package render

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"slices"
)

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// generateCurveCert makes the ZeroMQ CURVE certificate that a job's Flux brokers share.
func generateCurveCert(name string) (map[string][]byte, error) {
	key, err := ecdh.X25519().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	cert := fmt.Appendf(nil, "metadata\n    name = %q\ncurve\n    public-key = %q\n    secret-key = %q\n",
		name, z85(key.PublicKey().Bytes()), z85(key.Bytes()))
	return map[string][]byte{"curve.cert": cert}, nil
}

// z85 is ZeroMQ's encoding of a whole number of 4-byte words.
func z85(data []byte) string {
	var text []byte
	for chunk := range slices.Chunk(data, 4) {
		word := binary.BigEndian.Uint32(chunk)
		for place := uint32(85 * 85 * 85 * 85); place > 0; place /= 85 {
			text = append(text, z85Digits[word/place%85])
		}
	}
	return string(text)
}
