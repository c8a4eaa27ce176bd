package validation

import (
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// MaxNodes is the most pods that an Indexed Job may run at once.
const MaxNodes = 100_000

const (
	maxListItems        = 128
	maxArgumentLength   = 1 << 20
	maxClaims           = 32
	maxStorageURILength = 2048
	// maxExecArgument is what Linux lets a process start with in one argument.
	maxExecArgument = 128<<10 - 1
	// originMaximum marks a number that is too large to work with.
	originMaximum = "maximum"
)

var (
	// jobName is an RFC 1035 label of any length: how long it may be depends on the runtime.
	jobName    = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
	storageURI = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*://.+)?$`)
)

// ValidateTrainJob applies the rules that need no runtime.
func ValidateTrainJob(job *trainer.TrainJob, paths PatchPaths) (warnings []string, errs field.ErrorList) {
	var c checker
	if job.Name != "" && c.maxLength(namePath, job.Name, content.DNS1123SubdomainMaxLength) && !jobName.MatchString(job.Name) {
		c.invalid(namePath, job.Name, "must be a DNS-1035 label: lower-case letters, digits and '-', starting with a letter and ending in a letter or digit")
	}
	spec := &job.Spec
	c.runtimeRef(spec.RuntimeRef)
	oneOf(&c, specPath.Child("managedBy"), &spec.ManagedBy, trainer.ManagedByController, trainer.ManagedByMultiKueue)
	atLeast(&c, specPath.Child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1)
	atLeast(&c, specPath.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	if spec.Trainer != nil {
		c.trainer(spec.Trainer)
	}
	for _, initializer := range initializersOf(job) {
		c.initializer(initializer.path, initializer.source)
	}
	c.patches(paths, spec.Patches)
	return c.warnings, c.errs
}

// ExceedsLimit reports whether errs refuse something for its size, so that no
// more work should be spent on it.
func ExceedsLimit(errs field.ErrorList) bool {
	return len(errs) >= maxFindings || slices.ContainsFunc(errs, func(err *field.Error) bool {
		return err.Type == field.ErrorTypeTooMany || err.Type == field.ErrorTypeTooLong || err.Origin == originMaximum
	})
}

// IsWellFormed reports whether a reference could name a runtime.
func IsWellFormed(ref trainer.RuntimeRef) bool {
	var c checker
	c.runtimeRef(ref)
	return len(c.errs) == 0
}

func (c *checker) runtimeRef(ref trainer.RuntimeRef) {
	c.objectName(runtimeRefPath.Child("name"), ref.Name)
	oneOf(c, runtimeRefPath.Child("apiGroup"), &ref.APIGroup, trainer.GroupName)
	oneOf(c, runtimeRefPath.Child("kind"), &ref.Kind, trainer.ClusterTrainingRuntimeKind, trainer.TrainingRuntimeKind)
}

func (c *checker) trainer(t *trainer.Trainer) {
	if path := trainerPath.Child("image"); t.Image != nil && c.maxLength(path, *t.Image, maxImageLength) && *t.Image != "" {
		c.image(path, *t.Image)
	}
	c.arguments(trainerPath.Child("command"), t.Command)
	c.arguments(trainerPath.Child("args"), t.Args)
	c.maxItems(trainerPath.Child("env"), len(t.Env), maxListItems)
	c.env(trainerPath.Child("env"), t.Env)
	c.numNodes(trainerPath.Child("numNodes"), t.NumNodes)
	atLeast(c, trainerPath.Child("numProcPerNode"), t.NumProcPerNode, 1)

	resources := trainerPath.Child("resourcesPerNode")
	c.resourceLists(resources, t.ResourcesPerNode)
	if t.ResourcesPerNode != nil && len(t.ResourcesPerNode.Claims) > 0 {
		c.forbidden(resources.Child("claims"), "use spec.trainer.resourceClaimsPerNode")
	}
	claims := trainerPath.Child("resourceClaimsPerNode")
	c.maxItems(claims, len(t.ResourceClaimsPerNode), maxClaims)
	uniqueKeys(c, claims, t.ResourceClaimsPerNode, "name", nodeClaimName)
	for i, claim := range t.ResourceClaimsPerNode {
		c.requiredFormat(claims.Index(i).Child("name"), claim.Name, content.IsDNS1123Label)
		c.objectName(claims.Index(i).Child("resourceClaimTemplateName"), claim.ResourceClaimTemplateName)
	}
}

func nodeClaimName(claim *trainer.NodeResourceClaim) string { return claim.Name }

func (c *checker) numNodes(path *field.Path, nodes *int32) {
	atLeast(c, path, nodes, 1)
	if nodes != nil && *nodes > MaxNodes {
		c.add(field.Invalid(path, *nodes, fmt.Sprintf("must be at most %d", MaxNodes)).WithOrigin(originMaximum))
	}
}

const tooLongToExec = "Linux with 4 KiB pages starts no process with 128 KiB or more in one argument or variable; split it, or mount it from a ConfigMap"

func (c *checker) arguments(path *field.Path, arguments []string) {
	c.maxItems(path, len(arguments), maxListItems)
	for i, argument := range arguments {
		if len(argument) > maxExecArgument && c.maxLength(path.Index(i), argument, maxArgumentLength) {
			c.warn(path.Index(i), tooLongToExec)
		}
	}
}

// initializer is one of the two that a job may configure.
type initializer struct {
	step   string
	path   *field.Path
	source *trainer.InitializerSource
}

func initializersOf(job *trainer.TrainJob) []initializer {
	if job.Spec.Initializer == nil {
		return nil
	}
	return slices.DeleteFunc([]initializer{
		{trainer.DatasetInitializerStep, initializerPath.Child("dataset"), job.Spec.Initializer.Dataset},
		{trainer.ModelInitializerStep, initializerPath.Child("model"), job.Spec.Initializer.Model},
	}, func(i initializer) bool { return i.source == nil })
}

func (c *checker) initializer(path *field.Path, source *trainer.InitializerSource) {
	if uri, path := source.StorageURI, path.Child("storageUri"); uri != nil && c.maxLength(path, *uri, maxStorageURILength) && !storageURI.MatchString(*uri) {
		c.invalid(path, *uri, "must be empty or a URI with a scheme, such as s3://bucket/path")
	}
	c.maxItems(path.Child("env"), len(source.Env), maxListItems)
	c.env(path.Child("env"), source.Env)
	if source.SecretRef != nil {
		c.objectName(path.Child("secretRef", "name"), source.SecretRef.Name)
	}
}

// initializerVolume is where an initializer leaves what it fetched.
const initializerVolume = "initializer"

// initializerTarget checks that the rendered JobSet can run an initializer.
func (c *checker) initializerTarget(initializer initializer, jobs []jobsetv1alpha2.ReplicatedJob) {
	if job := find(jobs, initializer.step, replicatedJobName); job != nil {
		container := find(job.Template.Spec.Template.Spec.Containers, initializer.step, containerName)
		if container != nil && slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == initializerVolume }) {
			return
		}
	}
	c.forbidden(initializer.path, fmt.Sprintf("the runtime that spec.runtimeRef names must have a replicated job %[1]s, with a container %[1]s that mounts the volume %[2]s",
		initializer.step, initializerVolume))
}
