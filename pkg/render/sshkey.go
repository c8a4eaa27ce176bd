package render

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"strings"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

const sshPublicKey = "ssh-publickey"

// mountSSHKey makes the key both the container's identity and the one it trusts.
func (d *draft) mountSSHKey(job *jobsetv1alpha2.ReplicatedJob, c *corev1.Container, secret string) {
	pod, dir := podOf(job), d.policy.MPI.SSHAuthMountPath
	// ssh looks in its user's home, so the path tells whom the image runs as.
	root := runsAsRoot(pod, c, strings.HasPrefix(dir, "/root/"))
	if root && hasFSGroup(pod) && job == d.launcher {
		d.warn(runtimeRefField, "fsGroup makes the launcher's SSH key group-readable, which ssh refuses when run by root; drop fsGroup or run as another user")
	}
	mountVolume(pod, c, corev1.VolumeMount{Name: "mpi-ssh-auth", MountPath: dir}, corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{
			SecretName:  secret,
			DefaultMode: new(int32(0o400)),
			Items: []corev1.KeyToPath{
				// ssh minds the mode only of a key that its own user owns.
				{Key: corev1.SSHAuthPrivateKey, Path: "id_rsa", Mode: keyFileMode(pod, root)},
				{Key: sshPublicKey, Path: "id_rsa.pub", Mode: new(int32(0o644))},
				{Key: sshPublicKey, Path: "authorized_keys", Mode: new(int32(0o644))},
			},
		},
	})
}

func generateSSHKey() (map[string][]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P521(), rand.Reader)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, err
	}
	public, err := ssh.NewPublicKey(&key.PublicKey)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		corev1.SSHAuthPrivateKey: pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}),
		sshPublicKey:             ssh.MarshalAuthorizedKey(public),
	}, nil
}
