package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	hostfileDir  = "/etc/mpi"
	hostfileKey  = "hostfile"
	hostfilePath = hostfileDir + "/" + hostfileKey
	// sshRetries covers workers whose sshd comes up after the launcher.
	sshRetries = "-o ConnectionAttempts=10"
)

// mpiDialect is how one implementation is told about its hosts.
type mpiDialect struct {
	// slotSuffix follows each host in the hostfile.
	slotSuffix string
	env        []corev1.EnvVar
	// dialsShortNames is true of Hydra, whose proxies call the launcher back by its bare host name.
	dialsShortNames bool
	// shortLauncher is true of Intel MPI, which would reach for ssh to start
	// the launcher's own ranks if the hostfile gave its name with a domain.
	shortLauncher bool
}

func mpiDialectOf(implementation trainer.MPIImplementation, slots string) mpiDialect {
	switch implementation {
	case trainer.MPIImplementationMPICH:
		// MPICH releases differ in how they spell the variable for ssh.
		return mpiDialect{slotSuffix: ":" + slots, dialsShortNames: true, env: []corev1.EnvVar{
			{Name: "HYDRA_HOST_FILE", Value: hostfilePath},
			{Name: "HYDRA_LAUNCHER_EXTRA_ARGS", Value: sshRetries},
			{Name: "HYDRA_LAUNCH_EXTRA_ARGS", Value: sshRetries},
		}}
	case trainer.MPIImplementationIntel:
		return mpiDialect{slotSuffix: ":" + slots, dialsShortNames: true, shortLauncher: true, env: []corev1.EnvVar{
			{Name: "I_MPI_HYDRA_HOST_FILE", Value: hostfilePath},
			{Name: "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS", Value: sshRetries},
			{Name: "I_MPI_PERHOST", Value: slots},
		}}
	default:
		// Open MPI 4 reads the first four, and Open MPI 5 the rest. Version 5
		// recognises its own host only by the short name.
		return mpiDialect{slotSuffix: " slots=" + slots, env: []corev1.EnvVar{
			{Name: "OMPI_MCA_orte_default_hostfile", Value: hostfilePath},
			{Name: "OMPI_MCA_orte_keep_fqdn_hostnames", Value: "true"},
			{Name: "OMPI_MCA_orte_set_default_slots", Value: slots},
			{Name: "OMPI_MCA_plm_rsh_args", Value: sshRetries},
			{Name: "PRTE_MCA_prte_default_hostfile", Value: hostfilePath},
			{Name: "PRTE_MCA_prte_keep_fqdn_hostnames", Value: "false"},
			{Name: "PRTE_MCA_prte_set_default_slots", Value: slots},
			{Name: "PRTE_MCA_plm_ssh_args", Value: sshRetries},
		}}
	}
}

// mpi gives the launcher a hostfile, and it and the workers a shared SSH key.
func mpi(d *draft) {
	if d.policy.MPI == nil {
		return
	}
	d.checkMPIJobs()
	dialect := mpiDialectOf(d.policy.MPI.MPIImplementation, strconv.FormatInt(d.mpiSlots(), 10))
	d.reserve("MPI", dialect.env)
	if fitting := d.hostsThatFit(dialect); fitting < d.workerPods()+d.launcherNodes() {
		d.refuse(field.Invalid(numNodesField, d.nodes, fmt.Sprintf("must be at most %d%s, or the hostfile exceeds the %d bytes of a ConfigMap; a shorter job name fits more",
			fitting, d.countOrigin(), corev1.MaxSecretSize)))
	}
	if len(d.errs) > 0 {
		return
	}

	secret := d.addSecret("-mpi-ssh-auth", corev1.SecretTypeSSHAuth, generateSSHKey)
	for _, job := range []*jobsetv1alpha2.ReplicatedJob{d.launcher, d.workers} {
		if c := nodeContainer(job); c != nil {
			d.mountSSHKey(job, c, secret)
			if dialect.dialsShortNames {
				addSearchDomain(podOf(job), d.podDomain())
			}
		}
	}
	hostfile := d.addConfigMap("-mpi-hostfile", map[string]string{hostfileKey: d.hostfile(dialect)})
	if c := nodeContainer(d.launcher); c != nil {
		mountVolume(podOf(d.launcher), c, corev1.VolumeMount{Name: "mpi-hostfile", MountPath: hostfileDir}, corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{
				LocalObjectReference: corev1.LocalObjectReference{Name: hostfile},
				Items:                []corev1.KeyToPath{{Key: hostfileKey, Path: hostfileKey, Mode: new(int32(0o444))}},
			},
		})
		setEnv(c, dialect.env...)
	}
}

func (d *draft) checkMPIJobs() {
	d.requireOneReplica("MPI", d.launcher)
	d.requireOneReplica("MPI", d.workers)
	d.expectAddresses("MPI")
	if asked := ptr.Deref(d.trainer.NumNodes, 1); asked > 1 && ptr.Deref(d.policy.MPI.RunLauncherAsNode, false) && (d.launcher == nil || d.workers == nil) {
		d.refuse(field.Invalid(numNodesField, asked,
			fmt.Sprintf("must be 1: under runLauncherAsNode, more nodes need a runtime with both jobs %q and %q", launcherJobName, workerJobName)))
	}
	if nodeContainer(d.launcher) == nil {
		d.warn(runtimeRefField, "no job %q has a container %q, so nothing gets the hostfile and MPI's variables", launcherJobName, trainer.NodeContainer)
	}
	if d.workers == nil && (!d.launcherIsNode || ptr.Deref(cmp.Or(d.trainer.NumNodes, d.policy.NumNodes), 1) > 1) {
		d.warn(runtimeRefField, "no job is named %q, so MPI has no workers whatever numNodes says", workerJobName)
	}
	if c := nodeContainer(d.launcher); c != nil && d.launcherIsNode && gpusOf(c.Resources) != d.gpus {
		d.warn(runtimeRefField, "the launcher is a node with %d GPUs, but gets the slots of a worker with %d", gpusOf(c.Resources), d.gpus)
	}
	if c := nodeContainer(d.workers); c != nil && d.workerPods() == 0 && d.gpus == 0 && gpusOf(c.Resources) > 0 {
		d.warn(numNodesField, "the only node is the launcher, to which the runtime gives none of a worker's GPUs; ask for them in resourcesPerNode")
	}
}

// mpiSlots gives each GPU a slot unless a count is stated. The policy's 1 is its default, and states nothing.
func (d *draft) mpiSlots() int64 {
	switch {
	case d.trainer.NumProcPerNode != nil:
		return int64(*d.trainer.NumProcPerNode)
	case ptr.Deref(d.policy.MPI.NumProcPerNode, 1) > 1:
		return int64(*d.policy.MPI.NumProcPerNode)
	default:
		return max(d.gpus, 1)
	}
}

func (d *draft) hostLine(dialect mpiDialect, job *jobsetv1alpha2.ReplicatedJob, pod int64) string {
	if job == d.launcher && dialect.shortLauncher {
		return d.hostname(job, pod) + dialect.slotSuffix + "\n"
	}
	return d.address(job, pod) + dialect.slotSuffix + "\n"
}

// hostsThatFit is how many lines a ConfigMap holds. Lines differ in length only by their index's digits.
func (d *draft) hostsThatFit(dialect mpiDialect) int64 {
	room := int64(corev1.MaxSecretSize)
	if d.launcherIsNode {
		room -= int64(len(d.hostLine(dialect, d.launcher, 0)))
	}
	var workers int64
	for next := int64(10); d.workers != nil; next *= 10 {
		length := int64(len(d.hostLine(dialect, d.workers, workers)))
		lines := min(next-workers, max(room, 0)/length)
		workers, room = workers+lines, room-lines*length
		if workers < next {
			break
		}
	}
	return d.launcherNodes() + workers
}

func (d *draft) hostfile(dialect mpiDialect) string {
	var file strings.Builder
	for i := range d.jobs() {
		job := &d.jobs()[i]
		var pods int64
		switch job {
		case d.launcher:
			pods = d.launcherNodes()
		case d.workers:
			pods = d.workerPods()
		}
		for pod := range pods {
			file.WriteString(d.hostLine(dialect, job, pod))
		}
	}
	return file.String()
}

func addSearchDomain(pod *corev1.PodSpec, domain string) {
	pod.DNSConfig = cmp.Or(pod.DNSConfig, &corev1.PodDNSConfig{})
	if !slices.Contains(pod.DNSConfig.Searches, domain) {
		pod.DNSConfig.Searches = append(pod.DNSConfig.Searches, domain)
	}
}
