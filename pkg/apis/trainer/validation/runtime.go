package validation

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	maxJobNameLength       = 20
	maxInjectionTargets    = 16
	maxInjectionContainers = 8
	maxPathLength          = 4096

	// skipChecksLabel, set to "disabled", lets a runtime in with a faulty template.
	skipChecksLabel = trainer.GroupName + "/webhook-validation"
)

// stepContainers names the container that each role configures.
var stepContainers = map[string]string{
	trainer.TrainerStep:            trainer.NodeContainer,
	trainer.DatasetInitializerStep: trainer.DatasetInitializerStep,
	trainer.ModelInitializerStep:   trainer.ModelInitializerStep,
}

// ValidateRuntime applies the rules that need no job. What a job could still
// supply, such as an image or a volume, draws only a warning.
func ValidateRuntime(rt *trainer.Runtime) (warnings []string, errs field.ErrorList) {
	if errs := validateSize(specPath, "the runtime", maxStoredBytes, rt.Labels, rt.Annotations, &rt.Spec); errs != nil {
		return nil, errs
	}
	var c checker
	c.optionalFormat(namePath, rt.Name, content.IsDNS1123Subdomain)
	atLeast(&c, specPath.Child("ttlSecondsAfterFinished"), rt.Spec.TTLSecondsAfterFinished, 0)
	if rt.Spec.MLPolicy != nil {
		c.mlPolicy(specPath.Child("mlPolicy"), rt.Spec.MLPolicy)
	}
	if rt.Spec.PodGroupPolicy != nil {
		c.podGroupPolicy(specPath.Child("podGroupPolicy"), rt.Spec.PodGroupPolicy)
	}

	template := checker{template: true}
	template.metadata(templatePath.Child("metadata"), &rt.Spec.Template.ObjectMeta)
	template.jobSet(templateSpecPath, &rt.Spec.Template.Spec)
	template.roles(templateSpecPath.Child("replicatedJobs"), rt.Spec.Template.Spec.ReplicatedJobs)
	for _, err := range template.errs {
		// A duplicate key would break server-side apply, whatever the label says.
		if rt.Labels[skipChecksLabel] == "disabled" && err.Type != field.ErrorTypeDuplicate && !ExceedsLimit(field.ErrorList{err}) {
			c.warnings = append(c.warnings, err.Error())
		} else {
			c.add(err)
		}
	}
	return append(c.warnings, template.warnings...), c.errs
}

func (c *checker) roles(path *field.Path, jobs []jobsetv1alpha2.ReplicatedJob) {
	c.maxItems(path, len(jobs), maxReplicatedJobs)
	for i := range jobs {
		job, path := &jobs[i], path.Index(i)
		c.maxLength(path.Child("name"), job.Name, maxJobNameLength)
		step := job.Template.Labels[trainer.StepLabel]
		if name, hasRole := stepContainers[step]; hasRole && find(job.Template.Spec.Template.Spec.Containers, name, containerName) == nil {
			c.add(field.Required(podPath(path).Child("containers"), fmt.Sprintf("a job labelled as the %s step must have a container named %s", step, name)))
		}
	}
}

func (c *checker) mlPolicy(path *field.Path, policy *trainer.MLPolicy) {
	c.numNodes(path.Child("numNodes"), policy.NumNodes)
	if count(policy.Torch != nil, policy.MPI != nil, policy.JAX != nil, policy.XGBoost != nil, policy.Flux != nil) > 1 {
		c.forbidden(path, "may set only one of torch, mpi, jax, xgboost or flux")
	}
	if policy.Torch != nil && policy.Torch.EnvInjection != nil {
		c.injectionTargets(path.Child("torch", "envInjection", "targets"), policy.Torch.EnvInjection.Targets)
	}
	if mpi := policy.MPI; mpi != nil {
		path := path.Child("mpi")
		atLeast(c, path.Child("numProcPerNode"), mpi.NumProcPerNode, 1)
		oneOf(c, path.Child("mpiImplementation"), &mpi.MPIImplementation,
			"", trainer.MPIImplementationOpenMPI, trainer.MPIImplementationMPICH, trainer.MPIImplementationIntel)
		c.maxLength(path.Child("sshAuthMountPath"), mpi.SSHAuthMountPath, maxPathLength)
	}
	if policy.Flux != nil {
		atLeast(c, path.Child("flux", "numProcPerNode"), policy.Flux.NumProcPerNode, 1)
	}
}

func (c *checker) injectionTargets(path *field.Path, targets []trainer.EnvInjectionTarget) {
	c.maxItems(path, len(targets), maxInjectionTargets)
	uniqueKeys(c, path, targets, "jobName", func(t *trainer.EnvInjectionTarget) string { return t.JobName })
	for i, target := range targets {
		c.objectName(path.Index(i).Child("jobName"), target.JobName)
		path := path.Index(i).Child("containerNames")
		if len(target.ContainerNames) == 0 {
			c.add(field.Required(path, "must name at least one container"))
		}
		c.maxItems(path, len(target.ContainerNames), maxInjectionContainers)
		uniqueKeys(c, path, target.ContainerNames, "", itself)
		for j, name := range target.ContainerNames {
			c.requiredFormat(path.Index(j), name, content.IsDNS1123Label)
			if name == trainer.NodeContainer {
				c.invalid(path.Index(j), name, "must not be the training container, which gets the variables anyway")
			}
		}
	}
}

func (c *checker) podGroupPolicy(path *field.Path, policy *trainer.PodGroupPolicy) {
	if policy.Coscheduling != nil && policy.Volcano != nil {
		c.forbidden(path, "may set only one of coscheduling or volcano")
	}
	if policy.Coscheduling != nil {
		atLeast(c, path.Child("coscheduling", "scheduleTimeoutSeconds"), policy.Coscheduling.ScheduleTimeoutSeconds, 0)
	}
	if policy.Volcano != nil && policy.Volcano.NetworkTopology != nil {
		topology, path := policy.Volcano.NetworkTopology, path.Child("volcano", "networkTopology")
		oneOf(c, path.Child("mode"), &topology.Mode, "", trainer.NetworkTopologyHard, trainer.NetworkTopologySoft)
		atLeast(c, path.Child("highestTierAllowed"), topology.HighestTierAllowed, 0)
	}
}
