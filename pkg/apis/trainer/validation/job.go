package validation

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	maxPolicyRules     = 20
	maxManagerLength   = 63
	maxTrackedIndexes  = 100_000
	maxUntrackedFailed = 10_000
)

// isIndexed follows JobSet, whose default differs from a Job's own.
func isIndexed(job *batchv1.JobSpec) bool {
	return ptr.Deref(job.CompletionMode, batchv1.IndexedCompletion) == batchv1.IndexedCompletion
}

// completions returns how many indexes a Job has. A template's count is not final.
func (c *checker) completions(job *batchv1.JobSpec) int32 {
	if c.template {
		return math.MaxInt32
	}
	return ptr.Deref(job.Completions, 1)
}

// job checks the spec of a batch Job, apart from its pod template.
func (c *checker) job(path *field.Path, job *batchv1.JobSpec) {
	atLeast(c, path.Child("parallelism"), job.Parallelism, 0)
	atLeast(c, path.Child("completions"), job.Completions, 0)
	atLeast(c, path.Child("activeDeadlineSeconds"), job.ActiveDeadlineSeconds, 0)
	atLeast(c, path.Child("backoffLimit"), job.BackoffLimit, 0)
	atLeast(c, path.Child("ttlSecondsAfterFinished"), job.TTLSecondsAfterFinished, 0)
	if job.TTLSecondsAfterFinished != nil {
		c.warn(path.Child("ttlSecondsAfterFinished"), "JobSet runs a Job again if it expires before the others finish; set spec.ttlSecondsAfterFinished instead")
	}
	oneOf(c, path.Child("completionMode"), job.CompletionMode, batchv1.IndexedCompletion, batchv1.NonIndexedCompletion)
	if !c.template && isIndexed(job) && job.Parallelism != nil && job.Completions == nil {
		c.add(field.Required(path.Child("completions"), "an Indexed Job with parallelism needs completions"))
	}
	if !isIndexed(job) && (job.BackoffLimitPerIndex != nil || job.SuccessPolicy != nil) {
		c.forbidden(path.Child("completionMode"), "must be Indexed when backoffLimitPerIndex or successPolicy is set")
	}
	oneOf(c, path.Child("podReplacementPolicy"), job.PodReplacementPolicy, batchv1.Failed, batchv1.TerminatingOrFailed)
	c.manager(path.Child("managedBy"), job.ManagedBy)
	c.jobSelector(path.Child("selector"), job)
	c.indexBackoff(path, job)
	if job.PodFailurePolicy != nil {
		c.podFailurePolicy(path, job)
	}
	if job.SuccessPolicy != nil {
		c.dependingOn(originNodeCount, func() {
			c.jobSuccessRules(path.Child("successPolicy", "rules"), job.SuccessPolicy.Rules, c.completions(job))
		})
	}
}

func (c *checker) manager(path *field.Path, name *string) {
	if name != nil && c.maxLength(path, *name, maxManagerLength) {
		c.add(utilvalidation.IsDomainPrefixedPath(path, *name)...)
	}
}

func (c *checker) jobSelector(path *field.Path, job *batchv1.JobSpec) {
	if !ptr.Deref(job.ManualSelector, false) {
		if s := job.Selector; s != nil && len(s.MatchLabels)+len(s.MatchExpressions) > 0 {
			c.forbidden(path, "is generated unless manualSelector is true")
		}
		return
	}
	selector, err := metav1.LabelSelectorAsSelector(job.Selector)
	if err != nil || !selector.Matches(labels.Set(job.Template.Labels)) {
		c.incomplete(field.Forbidden(path, "must be a valid selector that matches the pod template's labels"))
	}
}

func (c *checker) indexBackoff(path *field.Path, job *batchv1.JobSpec) {
	atLeast(c, path.Child("backoffLimitPerIndex"), job.BackoffLimitPerIndex, 0)
	c.dependingOn(originNodeCount, func() {
		between(c, path.Child("maxFailedIndexes"), job.MaxFailedIndexes, 0, min(c.completions(job), maxTrackedIndexes))
	})
	if job.BackoffLimitPerIndex == nil {
		if job.MaxFailedIndexes != nil {
			c.add(field.Required(path.Child("backoffLimitPerIndex"), "must be set together with maxFailedIndexes"))
		}
		return
	}
	if ptr.Deref(job.Completions, 1) > maxTrackedIndexes &&
		max(ptr.Deref(job.MaxFailedIndexes, math.MaxInt32), ptr.Deref(job.Parallelism, 1)) > maxUntrackedFailed {
		c.forbidden(path.Child("backoffLimitPerIndex"),
			fmt.Sprintf("above %d completions, needs maxFailedIndexes and parallelism of at most %d", maxTrackedIndexes, maxUntrackedFailed))
	}
}

func (c *checker) podFailurePolicy(jobPath *field.Path, job *batchv1.JobSpec) {
	if job.Template.Spec.RestartPolicy != corev1.RestartPolicyNever {
		c.forbidden(jobPath.Child("podFailurePolicy"), "needs the pod's restartPolicy to be Never")
	}
	if ptr.Deref(job.PodReplacementPolicy, "") == batchv1.TerminatingOrFailed {
		c.forbidden(jobPath.Child("podReplacementPolicy"), "must be Failed when podFailurePolicy is set")
	}
	containers := sets.New[string]()
	for container := range containersOf(&job.Template.Spec) {
		containers.Insert(container.Name)
	}
	path := jobPath.Child("podFailurePolicy", "rules")
	if job.PodFailurePolicy.Rules == nil {
		c.add(field.Required(path, ""))
	}
	c.maxItems(path, len(job.PodFailurePolicy.Rules), maxPolicyRules)
	for i, rule := range job.PodFailurePolicy.Rules {
		path := path.Index(i)
		oneOf(c, path.Child("action"), &rule.Action, batchv1.PodFailurePolicyActionFailJob, batchv1.PodFailurePolicyActionFailIndex,
			batchv1.PodFailurePolicyActionIgnore, batchv1.PodFailurePolicyActionCount)
		if rule.Action == batchv1.PodFailurePolicyActionFailIndex && job.BackoffLimitPerIndex == nil {
			c.forbidden(path.Child("action"), "FailIndex needs backoffLimitPerIndex")
		}
		c.exactlyOne(path, "onExitCodes or onPodConditions", rule.OnExitCodes != nil, len(rule.OnPodConditions) > 0)
		if rule.OnExitCodes != nil {
			c.exitCodes(path.Child("onExitCodes"), rule.OnExitCodes, containers)
		}
		path = path.Child("onPodConditions")
		c.maxItems(path, len(rule.OnPodConditions), maxPolicyRules)
		for j, pattern := range rule.OnPodConditions {
			c.requiredFormat(path.Index(j).Child("type"), string(pattern.Type), content.IsLabelKey)
			oneOf(c, path.Index(j).Child("status"), &pattern.Status, "", corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown)
		}
	}
}

func (c *checker) exitCodes(path *field.Path, codes *batchv1.PodFailurePolicyOnExitCodesRequirement, containers sets.Set[string]) {
	oneOf(c, path.Child("operator"), &codes.Operator, batchv1.PodFailurePolicyOnExitCodesOpIn, batchv1.PodFailurePolicyOnExitCodesOpNotIn)
	if name := codes.ContainerName; name != nil && !containers.Has(*name) {
		c.incomplete(field.Invalid(path.Child("containerName"), *name, "must name a container of the pod: "+choices(containers)))
	}
	path = path.Child("values")
	c.maxItems(path, len(codes.Values), maxExitCodes)
	if len(codes.Values) == 0 || !slices.IsSorted(codes.Values) || len(sets.New(codes.Values...)) < len(codes.Values) {
		c.invalid(path, field.OmitValueType{}, "must list at least one exit code, each once and in ascending order")
	}
	if codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn && slices.Contains(codes.Values, 0) {
		c.forbidden(path, "may not hold 0 when operator is In")
	}
}

func (c *checker) jobSuccessRules(path *field.Path, rules []batchv1.SuccessPolicyRule, completions int32) {
	if len(rules) == 0 {
		c.add(field.Required(path, "must have at least one rule"))
	}
	c.maxItems(path, len(rules), maxPolicyRules)
	for i, rule := range rules {
		path, candidates := path.Index(i), completions
		if rule.SucceededCount == nil && rule.SucceededIndexes == nil {
			c.add(field.Required(path, "must set succeededCount or succeededIndexes"))
		}
		if rule.SucceededIndexes != nil {
			var ok bool
			if candidates, ok = countIndexes(*rule.SucceededIndexes, completions); !ok {
				c.invalid(path.Child("succeededIndexes"), *rule.SucceededIndexes, "must be ascending indexes and ranges below the Job's completions, such as 0,2-4")
				continue
			}
		}
		between(c, path.Child("succeededCount"), rule.SucceededCount, 0, candidates)
	}
}

// countIndexes counts the indexes in a list such as "0,2-4".
func countIndexes(list string, completions int32) (total int32, ok bool) {
	if list == "" {
		return 0, true
	}
	next := int64(0)
	for interval := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(interval, "-")
		first, err := strconv.ParseInt(from, 10, 32)
		last := first
		if err == nil && isRange {
			last, err = strconv.ParseInt(to, 10, 32)
		}
		if err != nil || first < next || (isRange && last <= first) || last >= int64(completions) {
			return 0, false
		}
		total += int32(last - first + 1)
		next = last + 1
	}
	return total, true
}
