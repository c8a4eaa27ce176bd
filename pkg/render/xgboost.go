package render

import corev1 "k8s.io/api/core/v1"

// xgboost sets the variables for XGBoost's tracker, with a worker for each GPU or node.
func xgboost(d *draft) {
	c := nodeContainer(d.workers)
	if d.policy.XGBoost == nil || c == nil {
		return
	}
	d.requireOneReplica("XGBoost", d.workers)
	d.expectAddresses("XGBoost")
	env := []corev1.EnvVar{
		{Name: "DMLC_TRACKER_URI", Value: d.address(d.workers, 0)},
		numberVar("DMLC_TRACKER_PORT", rendezvousPort),
		indexVar("DMLC_TASK_ID"),
		numberVar("DMLC_NUM_WORKER", d.nodes*max(d.gpus, 1)),
	}
	d.reserve("XGBoost", env)
	setEnv(c, env...)
	openRendezvousPort(c)
}
