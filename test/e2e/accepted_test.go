package e2e

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/specimen"
)

var (
	acceptedSeed  = flag.Uint64("accepted.seed", 1, "seed of TestAcceptedJobsCanRun")
	acceptedPairs = flag.Int("accepted.pairs", 400, "how many random jobs TestAcceptedJobsCanRun tries")
)

// Whatever admission accepts, the host accepts as a JobSet, its Jobs and their Pods.
func TestAcceptedJobsCanRun(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	tried := 0
	try := func(pair specimen.Pair) {
		pair.Job.Namespace = namespace
		if _, errs := render.AdmitRuntime(pair.Runtime, nil); len(errs) > 0 {
			return
		}
		plan, _, errs := render.AdmitJob(pair.Job, nil, pair.Runtime, render.Settings{ProgressURL: render.DefaultProgressURL})
		if len(errs) > 0 {
			return
		}
		tried++
		if err := dryRunPlan(t.Context(), plan); err != nil {
			t.Errorf("the host refuses what we accept: %v\n%s", err, pair.Text)
		}
	}
	for _, variation := range specimen.Variations(t) {
		try(specimen.With(t, variation))
	}
	next := specimen.Generator(t, *acceptedSeed)
	for range *acceptedPairs {
		try(next())
	}
	if tried < *acceptedPairs/5 {
		t.Errorf("only %d jobs were accepted, too few to show anything", tried)
	}
}

var acceptedDryRun = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}

func dryRunPlan(ctx context.Context, plan *render.Plan) error {
	namespace := plan.JobSet.Namespace
	for _, configMap := range plan.ConfigMaps {
		if _, err := shared.Kube.CoreV1().ConfigMaps(namespace).Create(ctx, configMap, acceptedDryRun); err != nil {
			return err
		}
	}
	jobSet, err := shared.JobSets.JobsetV1alpha2().JobSets(namespace).Create(ctx, plan.JobSet, acceptedDryRun)
	if err != nil {
		return err
	}
	var claimVolumes []corev1.Volume
	for _, policy := range jobSet.Spec.VolumeClaimPolicies {
		for _, claim := range policy.Templates {
			source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + jobSet.Name}
			claimVolumes = append(claimVolumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
			claim.Name = source.ClaimName
			if _, err := shared.Kube.CoreV1().PersistentVolumeClaims(namespace).Create(ctx, &claim, acceptedDryRun); err != nil {
				return err
			}
		}
	}
	for _, replicated := range jobSet.Spec.ReplicatedJobs {
		if err := dryRunLastJob(ctx, jobSet, replicated, claimVolumes); err != nil {
			return err
		}
	}
	return nil
}

// dryRunLastJob tries the Job and the Pod with the longest names, made as their controllers would.
func dryRunLastJob(ctx context.Context, jobSet *jobsetv1alpha2.JobSet, replicated jobsetv1alpha2.ReplicatedJob, claimVolumes []corev1.Volume) error {
	job := &batchv1.Job{ObjectMeta: replicated.Template.ObjectMeta, Spec: replicated.Template.Spec}
	job.Name = fmt.Sprintf("%s-%s-%d", jobSet.Name, replicated.Name, replicated.Replicas-1)
	job.Spec.Template.Spec.Volumes = slices.Concat(job.Spec.Template.Spec.Volumes, claimVolumes)
	job, err := shared.Kube.BatchV1().Jobs(jobSet.Namespace).Create(ctx, job, acceptedDryRun)
	if err != nil {
		return err
	}
	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.GenerateName = job.Name + "-"
	if *job.Spec.CompletionMode == batchv1.IndexedCompletion {
		pod.Spec.Hostname = fmt.Sprint(job.Name, "-", max(*job.Spec.Completions-1, 0))
	}
	// Whether these exist is a fact of the cluster, not of the job.
	pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, pod.Spec.PriorityClassName = "", "", ""
	_, err = shared.Kube.CoreV1().Pods(jobSet.Namespace).Create(ctx, pod, acceptedDryRun)
	return err
}
