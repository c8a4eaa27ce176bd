package render

import corev1 "k8s.io/api/core/v1"

// jax sets the variables for jax.distributed.initialize. A job may override them.
func jax(d *draft) {
	c := nodeContainer(d.workers)
	if d.policy.JAX == nil || c == nil {
		return
	}
	openRendezvousPort(c)
	// Replicas are TPU slices, where JAX finds its peers itself. A pod's index
	// repeats in every slice, so it would be a wrong process ID.
	if d.workers.Replicas > 1 {
		return
	}
	d.expectAddresses("JAX")
	setEnv(c,
		numberVar("JAX_NUM_PROCESSES", d.nodes),
		indexVar("JAX_PROCESS_ID"),
		corev1.EnvVar{Name: "JAX_COORDINATOR_ADDRESS", Value: d.rendezvousEndpoint()})
}
