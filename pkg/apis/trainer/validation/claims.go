package validation

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (c *checker) volumeClaim(path *field.Path, claim *corev1.PersistentVolumeClaimSpec) {
	modes := path.Child("accessModes")
	if len(claim.AccessModes) == 0 {
		c.add(field.Required(modes, "must list at least one access mode"))
	}
	for i := range claim.AccessModes {
		oneOf(c, modes.Index(i), &claim.AccessModes[i], corev1.ReadWriteOnce, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOncePod)
	}
	if distinct := sets.New(claim.AccessModes...); distinct.Has(corev1.ReadWriteOncePod) && len(distinct) > 1 {
		c.forbidden(modes, "ReadWriteOncePod may not be combined with another mode")
	}
	if size := claim.Resources.Requests[corev1.ResourceStorage]; size.Sign() <= 0 {
		c.add(field.Required(path.Child("resources", "requests").Key("storage"), "must be greater than 0"))
	}
	if claim.StorageClassName != nil {
		c.optionalFormat(path.Child("storageClassName"), *claim.StorageClassName, content.IsDNS1123Subdomain)
	}
	oneOf(c, path.Child("volumeMode"), claim.VolumeMode, corev1.PersistentVolumeFilesystem, corev1.PersistentVolumeBlock)
	c.labelSelector(path.Child("selector"), claim.Selector)
	source, ref := claim.DataSource, claim.DataSourceRef
	if source != nil {
		c.dataSource(path.Child("dataSource"), source.APIGroup, source.Kind, source.Name)
	}
	if ref != nil {
		c.dataSource(path.Child("dataSourceRef"), ref.APIGroup, ref.Kind, ref.Name)
	}
	if source != nil && ref != nil && (orZero(source.APIGroup) != orZero(ref.APIGroup) || source.Kind != ref.Kind || source.Name != ref.Name) {
		c.forbidden(path.Child("dataSource"), "must name the same object as dataSourceRef")
	}
}

func (c *checker) dataSource(path *field.Path, group *string, kind, name string) {
	c.optionalFormat(path.Child("apiGroup"), orZero(group), content.IsDNS1123Subdomain)
	if c.required(path.Child("kind"), kind) && orZero(group) == "" && kind != "PersistentVolumeClaim" {
		c.invalid(path.Child("kind"), kind, "must be PersistentVolumeClaim unless apiGroup is set")
	}
	c.required(path.Child("name"), name)
}

func (c *checker) ephemeralClaim(path *field.Path, claim *corev1.PersistentVolumeClaimTemplate) {
	if !equality.Semantic.DeepEqual(claim.ObjectMeta, metav1.ObjectMeta{Labels: claim.Labels, Annotations: claim.Annotations}) {
		c.forbidden(path.Child("metadata"), "may set only labels and annotations")
	}
	c.metadata(path.Child("metadata"), &claim.ObjectMeta)
	c.volumeClaim(path.Child("spec"), &claim.Spec)
}
