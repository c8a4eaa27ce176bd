//go:build training

package training

import (
	"testing"

	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

func TestNodesMeet(t *testing.T) {
	for _, tc := range []struct {
		example, environment string
		// printed is what each node must print.
		printed [2][]string
	}{
		{"torch", "torch", [2][]string{{"rank 0 of 4: sum 6", "rank 1 of 4: sum 6"}, {"rank 2 of 4: sum 6", "rank 3 of 4: sum 6"}}},
		{"jax", "python", [2][]string{{"rank 0 of 2: sum 1"}, {"rank 1 of 2: sum 1"}}},
		{"xgboost", "python", [2][]string{{"rank 0 of 2: 10 trees"}, {"rank 1 of 2: 10 trees"}}},
	} {
		t.Run(tc.example, func(t *testing.T) {
			job, rt := example(t, tc.example)
			rt.Spec.Template.Spec.Network = &jobsetv1alpha2.Network{Subdomain: "mesh"}
			var nodes []*process
			for _, p := range createPods(t, job, rt) {
				nodes = append(nodes, p.start(p.spec.Containers[0], image{environment: tc.environment}))
			}
			for i, printed := range tc.printed {
				nodes[i].expectExit(0, printed...)
			}
		})
	}
}
