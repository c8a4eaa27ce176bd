package cli

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"损失 é\t👩‍🔬\n":              "损失 é\t👩‍🔬\n",
		"\x1b]52;c;eA==\a":         `\u001b]52;c;eA==\u0007`,
		"\r\b\x00\x7f":             `\u000d\u0008\u0000\u007f`,
		"\u009b2J\u0085":           `\u009b2J\u0085`,
		"\x9b2J":                   "\ufffd2J",
		"\u202e\u2066\u061c\u2028": `\u202e\u2066\u061c\u2028`,
	} {
		expect(t, escape(text), want)
	}
}

// Escaped JSON and YAML must still be safe to apply.
func TestDocumentsKeepTheirMeaning(t *testing.T) {
	pieces := []string{"a", " ", "\n", "\r", "\x1b", "\x7f", "\u009b", "\u202e", "\u2028", `\`, `"`, "'", "#", ": ", "é", strings.Repeat("word ", 20)}
	random := rand.New(rand.NewPCG(1, 2))
	f := newFakeAPI(t)
	f.job.Spec.Trainer = &v1alpha1.Trainer{}
	for range 100 {
		text := ""
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		f.job.Spec.Trainer.Args = append(f.job.Spec.Trainer.Args, text)
	}
	for _, format := range []string{"yaml", "json"} {
		got := f.run("status", "llama", "-o", format)
		if got.code != 0 || strings.ContainsFunc(got.stdout, isControl) {
			t.Fatalf("-o %s gave %q", format, got)
		}
		var job v1alpha1.TrainJob
		if err := yaml.Unmarshal([]byte(got.stdout), &job); err != nil {
			t.Fatal(err)
		}
		expect(t, strings.Join(job.Spec.Trainer.Args, "|"), strings.Join(f.job.Spec.Trainer.Args, "|"))
	}
}

func TestErrorsAreEscaped(t *testing.T) {
	got := runPlugin(t, "status", "--\x1b[2J")
	if got.code != 1 || !strings.Contains(got.stderr, `--\u001b[2J`) {
		t.Errorf("got %q", got)
	}
}
