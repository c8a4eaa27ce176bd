package validation

import "k8s.io/apimachinery/pkg/util/validation/field"

// PatchPaths spells the fields of a job's patches in one API version, so that
// an error names what the user wrote. The zero value is v1alpha1.
type PatchPaths struct{ flat bool }

// PatchPathsFor returns the spelling of a served version.
func PatchPathsFor(version string) PatchPaths {
	return PatchPaths{flat: version == "v1alpha2"}
}

// List is the path of all patches.
func (p PatchPaths) List() *field.Path {
	if p.flat {
		return field.NewPath("spec", "patches")
	}
	return field.NewPath("spec", "runtimePatches")
}

// Metadata is the path of the JobSet metadata in a patch.
func (p PatchPaths) Metadata(patch int) *field.Path {
	if p.flat {
		return p.List().Index(patch).Child("metadata")
	}
	return p.List().Index(patch).Child("trainingRuntimeSpec", "template", "metadata")
}

// Jobs is the path of the replicated jobs in a patch.
func (p PatchPaths) Jobs(patch int) *field.Path {
	if p.flat {
		return p.List().Index(patch).Child("jobs")
	}
	return p.List().Index(patch).Child("trainingRuntimeSpec", "template", "spec", "replicatedJobs")
}

// JobMetadata is the path of one replicated job's Job metadata in a patch.
func (p PatchPaths) JobMetadata(patch, job int) *field.Path {
	if p.flat {
		return p.Jobs(patch).Index(job).Child("metadata")
	}
	return jobMetadataPath(p.Jobs(patch).Index(job))
}

// PodMetadata is the path of one replicated job's pod metadata in a patch.
func (p PatchPaths) PodMetadata(patch, job int) *field.Path {
	if p.flat {
		return p.Jobs(patch).Index(job).Child("podMetadata")
	}
	return podMetadataPath(p.Jobs(patch).Index(job))
}

// Pod is the path of one replicated job's pod spec in a patch.
func (p PatchPaths) Pod(patch, job int) *field.Path {
	if p.flat {
		return p.Jobs(patch).Index(job).Child("pod")
	}
	return podPath(p.Jobs(patch).Index(job))
}

func jobMetadataPath(replicatedJob *field.Path) *field.Path {
	return replicatedJob.Child("template", "metadata")
}

func podMetadataPath(replicatedJob *field.Path) *field.Path {
	return replicatedJob.Child("template", "spec", "template", "metadata")
}

func podPath(replicatedJob *field.Path) *field.Path {
	return replicatedJob.Child("template", "spec", "template", "spec")
}

var (
	namePath         = field.NewPath("metadata", "name")
	specPath         = field.NewPath("spec")
	runtimeRefPath   = specPath.Child("runtimeRef")
	trainerPath      = specPath.Child("trainer")
	initializerPath  = specPath.Child("initializer")
	templatePath     = specPath.Child("template")
	templateSpecPath = templatePath.Child("spec")
)
