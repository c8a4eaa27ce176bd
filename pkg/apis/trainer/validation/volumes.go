package validation

import (
	"math"
	"reflect"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	maxFileMode         = 0o777
	minTokenSeconds     = 600
	maxTokenSeconds     = math.MaxUint32 + 1
	maxCSIDriverNameLen = 63
	maxLUN              = 255
)

func volumeName(v *corev1.Volume) string { return v.Name }

func (c *checker) volumes(path *field.Path, volumes []corev1.Volume) sets.Set[string] {
	for i := range volumes {
		c.requiredFormat(path.Index(i).Child("name"), volumes[i].Name, content.IsDNS1123Label)
		c.volumeSource(path.Index(i), &volumes[i].VolumeSource)
	}
	return uniqueKeys(c, path, volumes, "name", volumeName)
}

// volumeSource checks the types that training jobs use in full. A volume
// without a source is an emptyDir.
func (c *checker) volumeSource(path *field.Path, source *corev1.VolumeSource) {
	c.volumeType(path, source)
	if v := source.EmptyDir; v != nil && v.SizeLimit != nil && v.SizeLimit.Sign() < 0 {
		c.invalid(path.Child("emptyDir", "sizeLimit"), text(*v.SizeLimit), "must be greater than or equal to 0")
	}
	if v := source.HostPath; v != nil {
		c.noBacksteps(path.Child("hostPath", "path"), v.Path)
		oneOf(c, path.Child("hostPath", "type"), v.Type, corev1.HostPathUnset, corev1.HostPathDirectoryOrCreate, corev1.HostPathDirectory,
			corev1.HostPathFileOrCreate, corev1.HostPathFile, corev1.HostPathSocket, corev1.HostPathCharDev, corev1.HostPathBlockDev)
	}
	if v := source.PersistentVolumeClaim; v != nil {
		c.sourceName(path.Child("persistentVolumeClaim", "claimName"), v.ClaimName)
	}
	if v := source.Secret; v != nil {
		c.sourceField(path.Child("secret", "secretName"), v.SecretName != "")
		c.sourceName(path.Child("secret", "secretName"), v.SecretName)
		c.fileMode(path.Child("secret", "defaultMode"), v.DefaultMode)
		c.keyFiles(path.Child("secret", "items"), v.Items, nil)
	}
	if v := source.ConfigMap; v != nil {
		c.sourceField(path.Child("configMap", "name"), v.Name != "")
		c.sourceName(path.Child("configMap", "name"), v.Name)
		c.fileMode(path.Child("configMap", "defaultMode"), v.DefaultMode)
		c.keyFiles(path.Child("configMap", "items"), v.Items, nil)
	}
	if v := source.DownwardAPI; v != nil {
		c.fileMode(path.Child("downwardAPI", "defaultMode"), v.DefaultMode)
		c.downwardFiles(path.Child("downwardAPI", "items"), v.Items, nil)
	}
	if v := source.Projected; v != nil {
		c.projectedVolume(path.Child("projected"), v)
	}
	if v := source.NFS; v != nil && v.Path != "" && !strings.HasPrefix(v.Path, "/") {
		c.invalid(path.Child("nfs", "path"), v.Path, "must be an absolute path")
	}
	if v := source.CSI; v != nil {
		c.maxLength(path.Child("csi", "driver"), v.Driver, maxCSIDriverNameLen)
		c.optionalFormat(path.Child("csi", "driver"), strings.ToLower(v.Driver), content.IsDNS1123Subdomain)
		if v.NodePublishSecretRef != nil {
			c.objectName(path.Child("csi", "nodePublishSecretRef", "name"), v.NodePublishSecretRef.Name)
		}
	}
	if v := source.Ephemeral; v != nil {
		if path := path.Child("ephemeral", "volumeClaimTemplate"); v.VolumeClaimTemplate == nil {
			c.add(field.Required(path, ""))
		} else {
			c.ephemeralClaim(path, v.VolumeClaimTemplate)
		}
	}
	c.blockStorage(path, source.ISCSI, source.FC)
	if v := source.Image; v != nil {
		c.warn(path.Child("image"), needsNewHost)
		c.image(path.Child("image", "reference"), v.Reference)
		c.pullPolicy(path.Child("image", "pullPolicy"), v.PullPolicy)
	}
}

func (c *checker) blockStorage(path *field.Path, iscsi *corev1.ISCSIVolumeSource, fc *corev1.FCVolumeSource) {
	if iscsi != nil {
		path := path.Child("iscsi")
		c.optionalFormat(path.Child("iqn"), iscsi.IQN, isISCSIName)
		if iscsi.InitiatorName != nil {
			c.format(path.Child("initiatorName"), *iscsi.InitiatorName, isISCSIName)
		}
		between(c, path.Child("lun"), &iscsi.Lun, 0, maxLUN)
		c.sourceField(path.Child("secretRef"), iscsi.SecretRef != nil || !iscsi.DiscoveryCHAPAuth && !iscsi.SessionCHAPAuth)
	}
	if fc != nil {
		path := path.Child("fc")
		c.exactlyOne(path, "targetWWNs or wwids", len(fc.TargetWWNs) > 0, len(fc.WWIDs) > 0)
		c.sourceField(path.Child("lun"), fc.Lun != nil || len(fc.TargetWWNs) == 0)
		between(c, path.Child("lun"), fc.Lun, 0, maxLUN)
	}
}

var iscsiName = regexp.MustCompile(`^(iqn\.\d{4}-\d\d\.[[:alnum:].-]+:[^,;*&$|\s]+|eui\.[[:alnum:]]{16}|naa\.[[:alnum:]]{32})$`)

func isISCSIName(name string) []string {
	if iscsiName.MatchString(name) {
		return nil
	}
	return []string{"must be an iSCSI name such as iqn.2001-04.com.example:disk, or one in eui or naa form"}
}

// sourceField lets a runtime leave a required field for its jobs to patch.
func (c *checker) sourceField(path *field.Path, set bool) {
	if !set {
		c.incomplete(field.Required(path, "this type of volume needs it"))
	}
}

// sourceName lets a runtime hold a placeholder for its jobs to patch.
func (c *checker) sourceName(path *field.Path, name string) {
	if name != "" && (len(name) > maxNameLength || len(content.IsDNS1123Subdomain(name)) > 0) {
		c.incomplete(field.Invalid(path, name, "must be the name of an object: up to 253 lower-case letters, digits, '-' and '.'"))
	}
}

// volumeType checks that at most one of some thirty types is set, with the
// strings and lists that its JSON tags mark as required.
func (c *checker) volumeType(path *field.Path, source *corev1.VolumeSource) {
	var chosen []string
	for member, value := range reflect.ValueOf(source).Elem().Fields() {
		if value.IsNil() {
			continue
		}
		typeName, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		chosen = append(chosen, typeName)
		for member, value := range value.Elem().Fields() {
			name := member.Tag.Get("json")
			if hasLength := value.Kind() == reflect.String || value.Kind() == reflect.Slice; hasLength && !strings.Contains(name, ",") {
				c.sourceField(path.Child(typeName, name), value.Len() > 0)
			}
		}
	}
	if len(chosen) > 1 {
		c.forbidden(path, "a volume has one type, but this has "+strings.Join(chosen, " and ")+"; a patch merges into the runtime's volume of the same name")
	}
}

func (c *checker) projectedVolume(path *field.Path, volume *corev1.ProjectedVolumeSource) {
	c.fileMode(path.Child("defaultMode"), volume.DefaultMode)
	taken := sets.New[string]()
	for i, source := range volume.Sources {
		path := path.Child("sources").Index(i)
		if count(source.Secret != nil, source.ConfigMap != nil, source.DownwardAPI != nil, source.ServiceAccountToken != nil,
			source.ClusterTrustBundle != nil, source.PodCertificate != nil) > 1 {
			c.forbidden(path, "may set only one kind of source")
		}
		if s := source.Secret; s != nil {
			c.objectName(path.Child("secret", "name"), s.Name)
			c.keyFiles(path.Child("secret", "items"), s.Items, taken)
		}
		if s := source.ConfigMap; s != nil {
			c.objectName(path.Child("configMap", "name"), s.Name)
			c.keyFiles(path.Child("configMap", "items"), s.Items, taken)
		}
		if s := source.DownwardAPI; s != nil {
			c.downwardFiles(path.Child("downwardAPI", "items"), s.Items, taken)
		}
		if s := source.ServiceAccountToken; s != nil {
			c.file(path.Child("serviceAccountToken"), s.Path, nil, nil)
			between(c, path.Child("serviceAccountToken", "expirationSeconds"), s.ExpirationSeconds, minTokenSeconds, maxTokenSeconds)
		}
		if s := source.ClusterTrustBundle; s != nil {
			c.file(path.Child("clusterTrustBundle"), s.Path, nil, taken)
			c.exactlyOne(path.Child("clusterTrustBundle"), "name or signerName", s.Name != nil, s.SignerName != nil)
		}
	}
}

func (c *checker) keyFiles(path *field.Path, items []corev1.KeyToPath, taken sets.Set[string]) {
	for i, item := range items {
		c.required(path.Index(i).Child("key"), item.Key)
		c.file(path.Index(i), item.Path, item.Mode, taken)
	}
}

func (c *checker) downwardFiles(path *field.Path, items []corev1.DownwardAPIVolumeFile, taken sets.Set[string]) {
	for i, item := range items {
		path := path.Index(i)
		c.file(path, item.Path, item.Mode, taken)
		c.exactlyOne(path, "fieldRef or resourceFieldRef", item.FieldRef != nil, item.ResourceFieldRef != nil)
		if item.FieldRef != nil {
			c.fieldRef(path.Child("fieldRef"), item.FieldRef, volumeFieldPaths)
		}
		if item.ResourceFieldRef != nil {
			c.required(path.Child("resourceFieldRef", "containerName"), item.ResourceFieldRef.ContainerName)
			c.resourceFieldRef(path.Child("resourceFieldRef"), item.ResourceFieldRef)
		}
	}
}

// file checks one file of a volume. Where names may not repeat, taken holds those so far.
func (c *checker) file(path *field.Path, name string, mode *int32, taken sets.Set[string]) {
	c.fileMode(path.Child("mode"), mode)
	path = path.Child("path")
	c.required(path, name)
	c.relativePath(path, name)
	if strings.HasPrefix(name, "..") && !strings.HasPrefix(name, "../") {
		c.invalid(path, name, "must not start with '..'")
	}
	if taken.Has(name) {
		c.add(field.Duplicate(path, name))
	}
	if taken != nil {
		taken.Insert(name)
	}
}

func (c *checker) fileMode(path *field.Path, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > maxFileMode) {
		c.invalid(path, *mode, "must be between 0 and 0777 (octal), inclusive")
	}
}

func (c *checker) relativePath(path *field.Path, value string) {
	if strings.HasPrefix(value, "/") {
		c.invalid(path, value, "must be a relative path")
	}
	c.noBacksteps(path, value)
}

func (c *checker) noBacksteps(path *field.Path, value string) {
	if strings.Contains("/"+value+"/", "/../") {
		c.invalid(path, value, "must not contain '..'")
	}
}
