package validation

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// ValidateRendered checks the JobSet that job and rt became against the rules
// of JobSets, Jobs and Pods. Each error names the field that the user wrote.
func ValidateRendered(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec, jobSet *jobsetv1alpha2.JobSet, paths PatchPaths, isNew bool) field.ErrorList {
	if errs := validateSize(largestPart(job), "the JobSet of this job", sizeLimit(isNew), jobSet); errs != nil {
		return errs
	}
	var rendered checker
	rendered.metadata(templatePath.Child("metadata"), &jobSet.ObjectMeta)
	rendered.jobSet(templateSpecPath, &jobSet.Spec)

	var c checker
	if most, why := longestName(&jobSet.Spec); len(job.Name) > most {
		c.invalid(namePath, job.Name, fmt.Sprintf("must be no more than %d characters with this runtime and node count, so that %s has at most %d",
			max(most, 0), clip(why), content.DNS1123LabelMaxLength))
	}
	for _, initializer := range initializersOf(job) {
		c.initializerTarget(initializer, jobSet.Spec.ReplicatedJobs)
	}
	if len(rendered.errs) > 0 {
		c.add(traceOrigins(job, rt, jobSet, paths).blame(rendered.errs)...)
	}
	return c.errs
}

// longestName returns how many characters the JobSet's name may have, and the
// derived name that sets the limit.
func longestName(spec *jobsetv1alpha2.JobSetSpec) (most int, why string) {
	const limit = content.DNS1123LabelMaxLength
	most, why = limit, "it"
	fit := func(room int, derived string) {
		if room < most {
			most, why = room, derived
		}
	}
	for i := range spec.ReplicatedJobs {
		job := &spec.ReplicatedJobs[i]
		suffix := "-" + job.Name + "-" + strconv.Itoa(int(max(job.Replicas, 1)-1))
		switch completions := job.Template.Spec.Completions; {
		case !isIndexed(&job.Template.Spec):
		case completions == nil:
			suffix += "-0"
		default:
			suffix += "-" + strconv.Itoa(int(*completions-1)) + "-xxxxx"
		}
		fit(limit-len(suffix), "the name NAME"+suffix)
	}
	for _, policy := range spec.VolumeClaimPolicies {
		for i := range policy.Templates {
			prefix := policy.Templates[i].Name + "-"
			fit(limit-len(prefix), "the claim name "+prefix+"NAME")
		}
	}
	if coordinator := spec.Coordinator; coordinator != nil {
		subdomain := orZero(spec.Network).Subdomain
		suffix := fmt.Sprintf("-%s-%d-%d.%s", coordinator.ReplicatedJob, coordinator.JobIndex, coordinator.PodIndex, subdomain)
		if subdomain == "" {
			fit((limit-len(suffix))/2, "the coordinator label NAME"+suffix+"NAME")
		} else {
			fit(limit-len(suffix), "the coordinator label NAME"+suffix)
		}
	}
	return most, why
}
