package validation

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	maxConditions   = 8
	maxMetrics      = 256
	maxMetricLength = 64
)

// ValidateTrainJobStatusUpdate checks a write to a job's status.
func ValidateTrainJobStatusUpdate(job, old *trainer.TrainJob) field.ErrorList {
	errs := validateStatus(&job.Status)
	if len(errs) > 0 {
		errs = Without(errs, validateStatus(&old.Status))
	}
	// MultiKueue mirrors whichever remote job it placed last, so its word goes.
	if old.Spec.ManagedBy == trainer.ManagedByMultiKueue {
		return errs
	}
	if final := old.Status.FinalCondition(); final != nil && !meta.IsStatusConditionTrue(job.Status.Conditions, final.Type) {
		errs = append(errs, field.Forbidden(field.NewPath("status", "conditions"), "a finished job must keep its "+final.Type+" condition"))
	}
	return errs
}

func validateStatus(status *trainer.TrainJobStatus) field.ErrorList {
	var c checker
	path := field.NewPath("status")
	atLeast(&c, path.Child("observedGeneration"), &status.ObservedGeneration, 0)
	c.conditions(path.Child("conditions"), status.Conditions)

	if meta.IsStatusConditionTrue(status.Conditions, trainer.ConditionComplete) && meta.IsStatusConditionTrue(status.Conditions, trainer.ConditionFailed) {
		c.forbidden(path.Child("conditions"), "Complete and Failed may not both be true")
	}

	jobsPath := path.Child("jobsStatus")
	c.maxItems(jobsPath, len(status.JobsStatus), maxReplicatedJobs)
	uniqueKeys(&c, jobsPath, status.JobsStatus, "name", func(s *trainer.JobStatus) string { return s.Name })
	for i := range status.JobsStatus {
		counts, path := &status.JobsStatus[i], jobsPath.Index(i)
		c.required(path.Child("name"), counts.Name)
		c.maxLength(path.Child("name"), counts.Name, content.DNS1123SubdomainMaxLength)
		atLeast(&c, path.Child("ready"), &counts.Ready, 0)
		atLeast(&c, path.Child("succeeded"), &counts.Succeeded, 0)
		atLeast(&c, path.Child("failed"), &counts.Failed, 0)
		atLeast(&c, path.Child("active"), &counts.Active, 0)
		atLeast(&c, path.Child("suspended"), &counts.Suspended, 0)
	}
	c.add(ValidateTrainerStatus(status.TrainerStatus, path.Child("trainerStatus"))...)
	return c.errs
}

func (c *checker) conditions(path *field.Path, conditions []metav1.Condition) {
	c.maxItems(path, len(conditions), maxConditions)
	if len(conditions) <= maxConditions {
		c.add(metavalidation.ValidateConditions(conditions, path)...)
	}
}

// ValidateTrainerStatus checks a progress report, which may be nil.
func ValidateTrainerStatus(status *trainer.TrainerStatus, path *field.Path) field.ErrorList {
	if status == nil {
		return nil
	}
	var c checker
	if status.LastUpdatedTime.IsZero() {
		c.add(field.Required(path.Child("lastUpdatedTime"), "must be an RFC 3339 time"))
	}
	between(&c, path.Child("progressPercentage"), status.ProgressPercentage, 0, 100)
	atLeast(&c, path.Child("estimatedRemainingSeconds"), status.EstimatedRemainingSeconds, 0)
	metricsPath := path.Child("metrics")
	c.maxItems(metricsPath, len(status.Metrics), maxMetrics)
	for i, metric := range status.Metrics {
		name, value := metricsPath.Index(i).Child("name"), metricsPath.Index(i).Child("value")
		c.required(name, metric.Name)
		c.maxLength(name, metric.Name, maxMetricLength)
		c.required(value, metric.Value)
		c.maxLength(value, metric.Value, maxMetricLength)
	}
	return c.errs
}
