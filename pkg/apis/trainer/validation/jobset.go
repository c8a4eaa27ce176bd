package validation

import (
	"cmp"
	"fmt"
	"regexp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	maxDependencies   = 5
	maxClaimPolicies  = 50
	maxClaimTemplates = 50
	maxRuleNameLength = 128
)

var failureRuleName = regexp.MustCompile(`^[A-Za-z]([\w,:]*\w)?$`)

func replicatedJobName(job *jobsetv1alpha2.ReplicatedJob) string { return job.Name }

// jobSet checks a JobSet's spec with its Jobs and pods, apart from the rules
// that depend on its name.
func (c *checker) jobSet(path *field.Path, spec *jobsetv1alpha2.JobSetSpec) {
	jobsPath := path.Child("replicatedJobs")
	if len(spec.ReplicatedJobs) == 0 {
		c.add(field.Required(jobsPath, "must have at least one replicated job"))
	}
	jobs := uniqueKeys(c, jobsPath, spec.ReplicatedJobs, "name", replicatedJobName)
	claimVolumes := c.claimPolicies(path.Child("volumeClaimPolicies"), spec)
	earlier := sets.New[string]()
	for i := range spec.ReplicatedJobs {
		job := &spec.ReplicatedJobs[i]
		c.replicatedJob(jobsPath.Index(i), job, claimVolumes)
		c.dependencies(jobsPath.Index(i).Child("dependsOn"), job.DependsOn, earlier, spec.StartupPolicy)
		earlier.Insert(job.Name)
	}

	if spec.Network != nil {
		c.optionalFormat(path.Child("network", "subdomain"), spec.Network.Subdomain, utilvalidation.IsDNS1035Label)
		if c.template && spec.Network.Subdomain != "" && ptr.Deref(spec.Network.EnableDNSHostnames, true) {
			c.warn(path.Child("network", "subdomain"), "JobSet makes one Service of this name in a namespace, for the first job's pods alone; "+
				"to run several jobs at once, leave it out or create a headless Service that selects them all")
		}
	}
	c.manager(path.Child("managedBy"), spec.ManagedBy)
	atLeast(c, path.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	if policy := spec.StartupPolicy; policy != nil {
		oneOf(c, path.Child("startupPolicy", "startupPolicyOrder"), &policy.StartupPolicyOrder, jobsetv1alpha2.AnyOrder, jobsetv1alpha2.InOrder)
	}
	if policy := spec.SuccessPolicy; policy != nil {
		oneOf(c, path.Child("successPolicy", "operator"), &policy.Operator, jobsetv1alpha2.OperatorAll, jobsetv1alpha2.OperatorAny)
		c.targets(path.Child("successPolicy"), policy.TargetReplicatedJobs, jobs)
	}
	if spec.FailurePolicy != nil {
		c.failurePolicy(path.Child("failurePolicy"), spec.FailurePolicy, jobs)
	}
	if spec.Coordinator != nil {
		c.coordinator(path.Child("coordinator"), spec, jobs)
	}
}

func (c *checker) replicatedJob(path *field.Path, job *jobsetv1alpha2.ReplicatedJob, claimVolumes sets.Set[string]) {
	c.requiredFormat(path.Child("name"), job.Name, content.IsDNS1123Label)
	c.optionalFormat(path.Child("groupName"), job.GroupName, utilvalidation.IsDNS1035Label)
	if job.Replicas == trainer.ExplicitZeroReplicas {
		atLeast(c, path.Child("replicas"), new(0), 1)
	} else {
		atLeast(c, path.Child("replicas"), &job.Replicas, 1)
	}
	spec := &job.Template.Spec
	if pods := int64(max(job.Replicas, 1)) * int64(ptr.Deref(spec.Parallelism, 1)); pods > MaxNodes {
		c.invalid(path.Child("template", "spec", "parallelism"), pods, fmt.Sprintf("times replicas must be at most %d", MaxNodes))
	}
	c.metadata(jobMetadataPath(path), &job.Template.ObjectMeta)
	c.job(path.Child("template", "spec"), spec)
	c.podMetadata(podMetadataPath(path), &spec.Template.ObjectMeta)
	c.profileAnnotations(podMetadataPath(path).Child("annotations"), &spec.Template)
	c.pod(podPath(path), &spec.Template.Spec, claimVolumes)
}

func (c *checker) dependencies(path *field.Path, dependencies []jobsetv1alpha2.DependsOn, earlier sets.Set[string], startup *jobsetv1alpha2.StartupPolicy) {
	c.maxItems(path, len(dependencies), maxDependencies)
	uniqueKeys(c, path, dependencies, "name", func(d *jobsetv1alpha2.DependsOn) string { return d.Name })
	if len(dependencies) > 0 && startup != nil && startup.StartupPolicyOrder == jobsetv1alpha2.InOrder {
		c.forbidden(path, "may not be combined with startupPolicyOrder InOrder")
	}
	for i, dependency := range dependencies {
		if !earlier.Has(dependency.Name) {
			c.invalid(path.Index(i).Child("name"), dependency.Name, "must name an earlier replicated job: "+choices(earlier))
		}
		oneOf(c, path.Index(i).Child("status"), &dependency.Status, jobsetv1alpha2.DependencyReady, jobsetv1alpha2.DependencyComplete)
	}
}

func (c *checker) jobReference(path *field.Path, name string, jobs sets.Set[string]) {
	if !jobs.Has(name) {
		c.invalid(path, name, "must name one of the runtime's replicated jobs: "+choices(jobs))
	}
}

func (c *checker) targets(policyPath *field.Path, targets []string, jobs sets.Set[string]) {
	for i, target := range targets {
		c.jobReference(policyPath.Child("targetReplicatedJobs").Index(i), target, jobs)
	}
}

// failurePolicy leaves out the values that JobSet keeps behind feature gates.
func (c *checker) failurePolicy(path *field.Path, policy *jobsetv1alpha2.FailurePolicy, jobs sets.Set[string]) {
	oneOf(c, path.Child("restartStrategy"), &policy.RestartStrategy, "", jobsetv1alpha2.Recreate, jobsetv1alpha2.BlockingRecreate)
	names := sets.New[string]()
	for i, rule := range policy.Rules {
		path := path.Child("rules").Index(i)
		name := cmp.Or(rule.Name, fmt.Sprint("failurePolicyRule", i))
		if c.maxLength(path.Child("name"), name, maxRuleNameLength) && !failureRuleName.MatchString(name) {
			c.invalid(path.Child("name"), name, "must be a letter followed by letters, digits or '_,:', and end in a letter, a digit or '_'")
		}
		if names.Has(name) {
			c.add(field.Duplicate(path.Child("name"), name))
		}
		names.Insert(name)
		oneOf(c, path.Child("action"), &rule.Action, jobsetv1alpha2.FailJobSet, jobsetv1alpha2.RestartJobSet, jobsetv1alpha2.RestartJobSetAndIgnoreMaxRestarts)
		for j := range rule.OnJobFailureReasons {
			oneOf(c, path.Child("onJobFailureReasons").Index(j), &rule.OnJobFailureReasons[j],
				batchv1.JobReasonBackoffLimitExceeded, batchv1.JobReasonDeadlineExceeded, batchv1.JobReasonFailedIndexes,
				batchv1.JobReasonMaxFailedIndexesExceeded, batchv1.JobReasonPodFailurePolicy)
		}
		c.targets(path, rule.TargetReplicatedJobs, jobs)
	}
}

func (c *checker) coordinator(path *field.Path, spec *jobsetv1alpha2.JobSetSpec, jobs sets.Set[string]) {
	coordinator := spec.Coordinator
	c.jobReference(path.Child("replicatedJob"), coordinator.ReplicatedJob, jobs)
	job := find(spec.ReplicatedJobs, coordinator.ReplicatedJob, replicatedJobName)
	if job == nil {
		return
	}
	if !isIndexed(&job.Template.Spec) || (!c.template && job.Template.Spec.Completions == nil) {
		c.invalid(path.Child("replicatedJob"), job.Name, "must name a job with completionMode Indexed and completions")
	}
	between(c, path.Child("jobIndex"), &coordinator.JobIndex, 0, int(max(job.Replicas, 1))-1)
	c.dependingOn(originNodeCount, func() {
		between(c, path.Child("podIndex"), &coordinator.PodIndex, 0, int(c.completions(&job.Template.Spec))-1)
	})
}

// claimPolicies returns the names of the volumes that the policies provide.
func (c *checker) claimPolicies(path *field.Path, spec *jobsetv1alpha2.JobSetSpec) sets.Set[string] {
	if len(spec.VolumeClaimPolicies) == 0 {
		return nil
	}
	mounted := sets.New[string]()
	for i := range spec.ReplicatedJobs {
		for container := range containersOf(&spec.ReplicatedJobs[i].Template.Spec.Template.Spec) {
			for _, mount := range container.VolumeMounts {
				mounted.Insert(mount.Name)
			}
		}
	}
	c.maxItems(path, len(spec.VolumeClaimPolicies), maxClaimPolicies)
	names := sets.New[string]()
	for i, policy := range spec.VolumeClaimPolicies {
		if policy.RetentionPolicy != nil {
			oneOf(c, path.Index(i).Child("retentionPolicy", "whenDeleted"), policy.RetentionPolicy.WhenDeleted,
				jobsetv1alpha2.RetentionPolicyDelete, jobsetv1alpha2.RetentionPolicyRetain)
		}
		path := path.Index(i).Child("templates")
		if len(policy.Templates) == 0 {
			c.add(field.Required(path, "must have at least one claim template"))
		}
		c.maxItems(path, len(policy.Templates), maxClaimTemplates)
		for j := range policy.Templates {
			c.claimTemplate(path.Index(j), &policy.Templates[j], names, mounted)
		}
	}
	return names
}

func (c *checker) claimTemplate(path *field.Path, claim *corev1.PersistentVolumeClaim, names, mounted sets.Set[string]) {
	name := path.Child("metadata", "name")
	c.requiredFormat(name, claim.Name, content.IsDNS1123Label)
	if names.Has(claim.Name) {
		c.add(field.Duplicate(name, claim.Name))
	}
	names.Insert(claim.Name)
	if !mounted.Has(claim.Name) {
		c.incomplete(field.Invalid(name, claim.Name, "some container must mount this claim"))
	}
	if claim.Namespace != "" {
		c.forbidden(path.Child("metadata", "namespace"), "claims are made in the job's namespace")
	}
	c.metadata(path.Child("metadata"), &claim.ObjectMeta)
	c.volumeClaim(path.Child("spec"), &claim.Spec)
}

// indexOf returns the position of the item with the given key, or -1.
func indexOf[T any](items []T, want string, key func(*T) string) int {
	for i := range items {
		if key(&items[i]) == want {
			return i
		}
	}
	return -1
}

// find returns the item with the given key, or nil.
func find[T any](items []T, want string, key func(*T) string) *T {
	if i := indexOf(items, want, key); i >= 0 {
		return &items[i]
	}
	return nil
}
