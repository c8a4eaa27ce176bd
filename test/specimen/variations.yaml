# Each entry is laid over a one-node Torch runtime and a job that only names it.
# Without badRuntime or badJob, both must be accepted. Errors use v1alpha2's paths.

# Frameworks and counts
- {}
- {runtime: {mlPolicy: null}, trainer: {numNodes: 2}}
- {runtime: {mlPolicy: {numNodes: 4, torch: {}}}, trainer: {numProcPerNode: 2, command: [torchrun], args: [train.py]}}
- {runtime: {mlPolicy: {numNodes: 4, jax: {}}}, replicatedJob: {replicas: 2, groupName: slices}}
- {runtime: {mlPolicy: {xgboost: {}}}, trainer: {numNodes: 11}}
- {runtime: {mlPolicy: {numNodes: 2, flux: {numProcPerNode: 2}}}, trainer: {command: [sh, -c, echo one two]}}
- runtime: {mlPolicy: {numNodes: 3, mpi: {numProcPerNode: 2, sshAuthMountPath: /home/mpi/.ssh, mpiImplementation: MPICH}}}
  before: &launcher [{name: launcher, template: {spec: {template: {spec: {containers: [{name: node, image: mpi}]}}}}}]
- {runtime: {mlPolicy: {numNodes: 1, mpi: {runLauncherAsNode: true}}}, before: *launcher}
- runtime: {mlPolicy: {torch: {envInjection: {targets: [{jobName: node, containerNames: [check]}]}}}}
  pod: {initContainers: [{name: check, image: check}]}
- {runtime: {podGroupPolicy: {coscheduling: {scheduleTimeoutSeconds: 30}}, ttlSecondsAfterFinished: 0}}
- {runtime: {podGroupPolicy: {volcano: {networkTopology: {mode: soft, highestTierAllowed: 2}}}}}
- {trainer: {numNodes: 100000}}
- {trainer: {numNodes: 100001}, badJob: "spec.trainer.numNodes: Invalid value: 100001: must be at most 100000"}
- {trainer: {numNodes: 0}, badJob: "spec.trainer.numNodes: Invalid value: 0"}
- {trainer: {numProcPerNode: -1}, badJob: spec.trainer.numProcPerNode}
- {runtime: {mlPolicy: {numNodes: 0}}, badRuntime: spec.mlPolicy.numNodes}
- {runtime: {mlPolicy: {mpi: {numProcPerNode: 0}}}, badRuntime: spec.mlPolicy.mpi.numProcPerNode}
- {runtime: {mlPolicy: {mpi: {mpiImplementation: LAM}}}, badRuntime: '"OpenMPI", "MPICH", "Intel"'}
- {runtime: {mlPolicy: {flux: {numProcPerNode: 0}}}, badRuntime: spec.mlPolicy.flux.numProcPerNode}
- {runtime: {mlPolicy: {torch: {}, jax: {}}}, badRuntime: "spec.mlPolicy: Forbidden"}
- {runtime: {mlPolicy: {torch: {envInjection: {targets: [{jobName: node, containerNames: [node]}]}}}}, badRuntime: "targets[0].containerNames[0]"}
- {runtime: {mlPolicy: {torch: {envInjection: {targets: [{jobName: node}]}}}}, badRuntime: "targets[0].containerNames: Required"}
- {runtime: {podGroupPolicy: {coscheduling: {}, volcano: {}}}, badRuntime: spec.podGroupPolicy}
- {runtime: {podGroupPolicy: {coscheduling: {scheduleTimeoutSeconds: -1}}}, badRuntime: scheduleTimeoutSeconds}
- {runtime: {podGroupPolicy: {volcano: {networkTopology: {mode: firm}}}}, badRuntime: networkTopology.mode}
- {runtime: {ttlSecondsAfterFinished: -1}, badRuntime: spec.ttlSecondsAfterFinished}
- {replicatedJob: {replicas: 0}, badRuntime: "replicatedJobs[0].replicas: Invalid value: 0"}
- {replicatedJob: {replicas: 2}, warning: "jobs on this runtime are refused", badJob: Torch allows only 1}
- {runtime: {mlPolicy: {torch: {envInjection: {targets: [{jobName: other, containerNames: [a]}]}}}}, warning: which the runtime lacks, badJob: which the runtime lacks}
- {runtime: {mlPolicy: {flux: {}}}, trainer: {env: [{name: FLUX_VIEW_IMAGE, value: Not An Image}]}, badJob: "spec.trainer.env[0].value"}
- {replicatedJob: {replicas: 2}, job: {parallelism: 60000}, badRuntime: at most 100000}

# The TrainJob itself
- {spec: {suspend: true, activeDeadlineSeconds: 60, ttlSecondsAfterFinished: 0, managedBy: kueue.x-k8s.io/multikueue}}
- {spec: {activeDeadlineSeconds: 0}, badJob: spec.activeDeadlineSeconds}
- {spec: {ttlSecondsAfterFinished: -1}, badJob: spec.ttlSecondsAfterFinished}
- {spec: {managedBy: example.com/me}, badJob: spec.managedBy}
- {spec: {runtimeRef: {name: plain, kind: Other}}, badJob: spec.runtimeRef.kind}
- {spec: {runtimeRef: {name: plain, apiGroup: example.com}}, badJob: spec.runtimeRef.apiGroup}
- {spec: {runtimeRef: {}}, badJob: "spec.runtimeRef.name: Required"}
- {metadata: {name: 1st}, badJob: metadata.name}
- {metadata: {name: a.b}, badJob: metadata.name}
- {metadata: {labels: {team: a b}}, badJob: metadata.labels}

# Names that derive from the job's
- {metadata: {name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeee}, trainer: {numNodes: 10}}
- {metadata: {name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeee}, trainer: {numNodes: 11}, badJob: no more than 47 characters}
- {metadata: {name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffffgggg}, badJob: no more than 48 characters}
- {metadata: {name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffff}, job: {completionMode: NonIndexed}}
- {metadata: {name: aaaaaaaaaabbbbbbbbbbcccccc}, jobSet: {coordinator: {replicatedJob: node}}}
- {metadata: {name: aaaaaaaaaabbbbbbbbbbccccccc}, jobSet: {coordinator: {replicatedJob: node}}, badJob: no more than 26 characters}
- {replicatedJob: {name: Node}, badRuntime: "replicatedJobs[0].name"}
- {replicatedJob: {name: aaaaaaaaaabbbbbbbbbbc}, badRuntime: "replicatedJobs[0].name: Too long"}
- {replicatedJob: {groupName: 1st}, badRuntime: groupName}
- {container: {name: main}, badRuntime: "containers: Required value: a job labelled as the trainer step must have a container named node"}

# Initializers
- before: &initializer
  - name: dataset-initializer
    template:
      metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}}
      spec:
        template:
          spec:
            volumes: [{name: initializer, emptyDir: {}}]
            containers: [{name: dataset-initializer, image: fetch, volumeMounts: [{name: initializer, mountPath: /data}]}]
  replicatedJob: {dependsOn: [{name: dataset-initializer, status: Complete}]}
  spec: {initializer: {dataset: {storageUri: "s3://corpus/one", env: [{name: REGION, value: eu}], secretRef: {name: keys}}}}
- {spec: {initializer: {model: {storageUri: "hf://a/b"}}}, badJob: "spec.initializer.model: Forbidden"}
- {before: *initializer, spec: {initializer: {dataset: {storageUri: corpus/one}}}, badJob: spec.initializer.dataset.storageUri}
- {before: *initializer, spec: {initializer: {dataset: {secretRef: {name: Keys}}}}, badJob: spec.initializer.dataset.secretRef.name}
- {before: *initializer, spec: {initializer: {dataset: {env: [{name: A=B}]}}}, badJob: "spec.initializer.dataset.env[0].name"}

# JobSet
- jobSet:
    network: {subdomain: mesh, enableDNSHostnames: true}
    coordinator: {replicatedJob: node, jobIndex: 0, podIndex: 0}
    successPolicy: {operator: Any, targetReplicatedJobs: [node]}
    startupPolicy: {startupPolicyOrder: InOrder}
    managedBy: example.com/jobsets
    ttlSecondsAfterFinished: 5
- jobSet:
    failurePolicy:
      maxRestarts: 2
      restartStrategy: BlockingRecreate
      rules:
      - {name: "Retry_1:a", action: RestartJobSet, onJobFailureReasons: [PodFailurePolicy], onJobFailureMessagePatterns: [OOM], targetReplicatedJobs: [node]}
      - {action: FailJobSet}
- jobSet: &claims
    volumeClaimPolicies:
    - retentionPolicy: {whenDeleted: Retain}
      templates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteMany], storageClassName: fast, resources: {requests: {storage: 1Gi}}}}]
  patch: {containers: [{name: node, volumeMounts: [{name: data, mountPath: /data}]}]}
  warning: some container must mount this claim
- {jobSet: *claims, badJob: "the runtime's spec.template.spec.volumeClaimPolicies[0].templates[0].metadata.name"}
- jobSet: *claims
  container: {volumeMounts: [{name: data, mountPath: /data}]}
  patch: {volumes: [{name: data, emptyDir: {}}]}
  badJob: "spec.patches[0].jobs[0].pod.volumes[0].name"
- {jobSet: {volumeClaimPolicies: [{templates: [{metadata: {name: data}}]}]}, badRuntime: spec.accessModes}
- container: {volumeMounts: [{name: data, mountPath: /data}]}
  jobSet: {volumeClaimPolicies: [{templates: [{metadata: {name: data}, spec: &clone {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSource: {kind: PersistentVolumeClaim, name: seed}}}]}]}
- {jobSet: {replicatedJobs: []}, badRuntime: "replicatedJobs: Required"}
- {jobSet: {network: {subdomain: mesh}}, warning: "network.subdomain: JobSet makes one Service"}
- {jobSet: {network: {subdomain: a.b}}, badRuntime: network.subdomain}
- {jobSet: {managedBy: me}, badRuntime: managedBy}
- {jobSet: {successPolicy: {operator: Most}}, badRuntime: successPolicy.operator}
- {jobSet: {successPolicy: {operator: All, targetReplicatedJobs: [workers]}}, badRuntime: "replicated jobs: node"}
- {jobSet: {failurePolicy: {restartStrategy: InPlaceRestart}}, badRuntime: restartStrategy}
- {jobSet: {failurePolicy: {rules: [{name: 1st, action: FailJobSet}]}}, badRuntime: "rules[0].name"}
- {jobSet: {failurePolicy: {rules: [{name: failurePolicyRule1, action: FailJobSet}, {action: FailJobSet}]}}, badRuntime: "rules[1].name: Duplicate"}
- {jobSet: {failurePolicy: {rules: [{action: FailJobSet, onJobFailureReasons: [Boredom]}]}}, badRuntime: "onJobFailureReasons[0]"}
- {jobSet: {coordinator: {replicatedJob: node, podIndex: 2}}, trainer: {numNodes: 3}}
- {jobSet: {coordinator: {replicatedJob: node, podIndex: 2}}, trainer: {numNodes: 2}, badJob: "spec.trainer.numNodes: Invalid value: does not fit the runtime's spec.template.spec.coordinator.podIndex"}
- {jobSet: {coordinator: {replicatedJob: node, podIndex: 2}}, badJob: "the runtime's spec.template.spec.coordinator.podIndex"}
- {jobSet: {coordinator: {replicatedJob: head}}, badRuntime: coordinator.replicatedJob}
- {replicatedJob: {dependsOn: [{name: node, status: Ready}]}, badRuntime: "dependsOn[0].name"}
- {before: *launcher, replicatedJob: {dependsOn: [{name: launcher, status: Ready}]}, jobSet: {startupPolicy: {startupPolicyOrder: InOrder}}, badRuntime: InOrder}

# Job
- job:
    activeDeadlineSeconds: 60
    backoffLimit: 0
    backoffLimitPerIndex: 1
    maxFailedIndexes: 1
    podReplacementPolicy: Failed
    ttlSecondsAfterFinished: 9
    podFailurePolicy:
      rules:
      - {action: FailIndex, onExitCodes: {containerName: node, operator: In, values: [1, 2]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  pod: {restartPolicy: Never}
  warning: runs a Job again
- {job: {successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 2}]}}, trainer: {numNodes: 4}}
- {job: {successPolicy: {rules: [{succeededIndexes: "0,2-3"}]}}, trainer: {numNodes: 3}, badJob: succeededIndexes}
- {job: {manualSelector: true, selector: {matchLabels: {app: train}}}, podMetadata: {labels: {app: train}}}
- {job: {selector: {matchLabels: {app: train}}}, badRuntime: selector}
- {job: {backoffLimit: -1}, badRuntime: backoffLimit}
- {job: {maxFailedIndexes: 1}, badRuntime: backoffLimitPerIndex}
- {job: {maxFailedIndexes: 3, backoffLimitPerIndex: 1}, pod: {restartPolicy: Never}, trainer: {numNodes: 2}, badJob: "spec.trainer.numNodes"}
- {job: {podFailurePolicy: {rules: []}}, badRuntime: restartPolicy to be Never}
- {job: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [2, 1]}}]}}, pod: {restartPolicy: Never}, badRuntime: ascending}
- {pod: {restartPolicy: Always}, badRuntime: '"OnFailure", "Never"'}

# Labels and annotations
- {podMetadata: {labels: {example.com/team: vision}, annotations: {Example.com/Note: any text, controller.kubernetes.io/pod-deletion-cost: "-5"}}}
- spec:
    patches:
    - {manager: example.com/a, metadata: {labels: {team: a}, annotations: {note: b}}}
    - {manager: example.com/b, jobs: [{name: node, metadata: {labels: {team: a}}, podMetadata: {labels: {team: a}, annotations: {note: b}}}]}
- {podMetadata: {labels: {team: a b}}, badRuntime: "metadata.labels[team]"}
- {podMetadata: {labels: {job-name: mine}}, badRuntime: "labels[job-name]"}
- {podMetadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: high}}, badRuntime: pod-deletion-cost}
- {spec: {patches: [{manager: example.com/a, metadata: {labels: {"a b": c}}}]}, badJob: "spec.patches[0].metadata.labels[a b]"}
- {spec: {patches: [{manager: example.com/a, jobs: [{name: node, podMetadata: {annotations: {"a b": c}}}]}]}, badJob: "spec.patches[0].jobs[0].podMetadata.annotations[a b]"}
- {podMetadata: {annotations: {container.apparmor.security.beta.kubernetes.io/node: strict}}, badRuntime: localhost/NAME}
- {podMetadata: {annotations: {container.apparmor.security.beta.kubernetes.io/main: unconfined}}, badJob: name of a container}
- podMetadata:
    finalizers: [example.com/keep]
    annotations:
      container.apparmor.security.beta.kubernetes.io/node: localhost/mine
      container.seccomp.security.alpha.kubernetes.io/node: unconfined
      seccomp.security.alpha.kubernetes.io/pod: docker/default
      scheduler.alpha.kubernetes.io/tolerations: '[{"key": "a", "operator": "Exists"}]'
  pod: {securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: mine}}}
- podMetadata: {annotations: {container.apparmor.security.beta.kubernetes.io/node: unconfined}}
  patch: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}
  badJob: must match the profile in securityContext
- {podMetadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: strict}}, badRuntime: localhost/NAME}
- {podMetadata: {annotations: {scheduler.alpha.kubernetes.io/tolerations: all}}, badRuntime: JSON list of tolerations}
- {podMetadata: {finalizers: [keep]}, badRuntime: "finalizers[0]"}
- {spec: {patches: [{manager: example.com/a, metadata: {annotations: {alpha.jobset.sigs.k8s.io/exclusive-topology: a rack}}}]}, badJob: exclusive-topology}

# Patches
- {spec: {patches: [{manager: me}]}, badJob: "spec.patches[0].manager"}
- {spec: {patches: [{manager: example.com/a}, {manager: example.com/a}]}, badJob: "spec.patches[1].manager: Duplicate"}
- {spec: {patches: [{manager: example.com/a, jobs: [{name: workers}]}]}, badJob: "spec.patches[0].jobs[0].name"}
- {patch: {containers: [{name: helper}]}, badJob: "pod.containers[0].name"}
- {patch: {initContainers: [{name: node}]}, badJob: "pod.initContainers[0].name"}
- {patch: {containers: [{name: node, env: [{name: A}]}]}, badJob: in spec.trainer.env}
- {patch: {serviceAccountName: default, schedulerName: gang, terminationGracePeriodSeconds: 5, imagePullSecrets: [{name: pull}], schedulingGates: [{name: example.com/wait}]}}
- {patch: {serviceAccountName: Me}, badJob: pod.serviceAccountName}
- {patch: {imagePullSecrets: [{name: a}, {name: a}]}, badJob: "imagePullSecrets[1].name: Duplicate"}
- {patch: {schedulingGates: [{name: a b}]}, badJob: "pod.schedulingGates[0].name"}

# Images
- {container: {image: null}, trainer: {image: "localhost:5000/a_b/c--d:v1.2"}, warning: has no image}
- {container: {image: REPLACE_ME}, trainer: {image: "a@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}}
- {container: {image: null}, badJob: "spec.trainer.image: Required"}
- {trainer: {image: "train:1 "}, badJob: spec.trainer.image}
- {trainer: {image: "team/Train"}, badJob: spec.trainer.image}
- {pod: {initContainers: [{name: prepare}]}, badJob: "the runtime's spec.template.spec.replicatedJobs[0].template.spec.template.spec.initContainers[0].image"}
- {container: {imagePullPolicy: Sometimes}, badRuntime: imagePullPolicy}

# Variables
- trainer:
    env: &env
    - {name: 1st.name-x, value: a}
    - {name: B, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}}
    - {name: C, valueFrom: {fieldRef: {fieldPath: "metadata.labels['example.com/a']"}}}
    - {name: D, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
    - {name: E, valueFrom: {secretKeyRef: {name: keys, key: a.b}}}
    - {name: F, valueFrom: {configMapKeyRef: {name: settings, key: a}}}
- {container: {env: *env, envFrom: [{prefix: A_, configMapRef: {name: settings}}, {secretRef: {name: keys}}], imagePullPolicy: Always, terminationMessagePolicy: File}}
- {trainer: {env: [{name: A}, {name: A=B}]}, badJob: "spec.trainer.env[1].name"}
- {trainer: {env: [{name: A}, {name: A}]}, badJob: "spec.trainer.env[1].name: Duplicate"}
- {trainer: {env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}, badJob: "spec.trainer.env[0].valueFrom"}
- {trainer: {env: [{name: A, valueFrom: {}}]}, badJob: "spec.trainer.env[0].valueFrom: Required"}
- {trainer: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: spec.priority}}}]}, badJob: "spec.trainer.env[0].valueFrom.fieldRef.fieldPath"}
- {trainer: {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.nvidia.com/gpu}}}]}, badJob: resourceFieldRef.resource}
- {trainer: {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Mi}}}]}, badJob: resourceFieldRef.divisor}
- {trainer: {env: [{name: A, valueFrom: {secretKeyRef: {name: keys}}}]}, badJob: secretKeyRef.key}
- {trainer: {env: [{name: A, valueFrom: {fileKeyRef: {volumeName: conf, path: a, key: A}}}]}, badJob: "spec.trainer.env[0].valueFrom.fileKeyRef.volumeName"}
- pod: {volumes: [{name: conf, configMap: {name: conf}}]}
  trainer: {env: [{name: A, valueFrom: {fileKeyRef: {volumeName: conf, path: a, key: A}}}]}
  badJob: emptyDir volumes
- {container: {envFrom: [{prefix: A}]}, badRuntime: "envFrom[0]"}
- pod: {initContainers: [{name: prepare, image: a, env: [{name: KEPT}]}]}
  patch: {initContainers: [{name: prepare, env: [{name: A=B}]}]}
  badJob: "spec.patches[0].jobs[0].pod.initContainers[0].env[0].name"

# Resources
- trainer: {resourcesPerNode: {requests: {cpu: 500m, memory: 1Gi, nvidia.com/gpu: 2}, limits: {cpu: 2, nvidia.com/gpu: 2, hugepages-2Mi: 64Mi, ephemeral-storage: 1Gi}}}
- {container: {resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}}, patch: {containers: [{name: node, resources: {limits: {cpu: 4}}}]}}
- {container: {resources: {requests: {nvidia.com/gpu: 1}}}, trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 1}}}, warning: needs a limit}
- {pod: {resources: {requests: {cpu: 2}, limits: {cpu: 4, memory: 2Gi}}}, container: {resources: {requests: {cpu: 1}, limits: {memory: 1Gi}}}}
- {pod: {resources: {limits: {cpu: 4}}}, trainer: {resourcesPerNode: {limits: {cpu: 8}}}, badJob: "spec.trainer.resourcesPerNode.limits[cpu]"}
- {trainer: {resourcesPerNode: {requests: {nvidia.com/gpu: 1}}}, badJob: "spec.trainer.resourcesPerNode.limits[nvidia.com/gpu]: Required"}
- {trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 0.5}}}, badJob: whole number}
- {trainer: {resourcesPerNode: {limits: {gpu: 1}}}, badJob: "spec.trainer.resourcesPerNode.limits[gpu]"}
- {trainer: {resourcesPerNode: {limits: {cpu: -1}}}, badJob: "spec.trainer.resourcesPerNode.limits[cpu]"}
- {trainer: {resourcesPerNode: {requests: {cpu: 1}, limits: {cpu: "1e999999999"}}}, badJob: "spec.trainer.resourcesPerNode.limits[cpu]"}
- {trainer: {resourcesPerNode: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}}, badJob: multiple of the page size}
- {trainer: {resourcesPerNode: {limits: {hugepages-2Mi: 4Mi}}}, badJob: "spec.trainer.resourcesPerNode.limits[hugepages-2Mi]"}
- {container: {resources: {limits: {cpu: 2}}}, trainer: {resourcesPerNode: {requests: {cpu: 8}}}, badJob: "spec.trainer.resourcesPerNode.requests[cpu]"}
- container: {resources: {requests: {cpu: 8}}}
  trainer: {resourcesPerNode: {limits: {cpu: 2}}}
  badJob: "spec.trainer.resourcesPerNode.limits[cpu]: Invalid value: the cpu request of 8 must not exceed its limit of 2; the request is inherited"
- {pod: {resources: {limits: {cpu: 4}}}, trainer: {resourcesPerNode: {requests: {cpu: 8}}}, badJob: "spec.trainer.resourcesPerNode: Invalid value: does not fit the runtime's"}
- container: {resources: {limits: {cpu: 2}}}
  patch: {containers: [{name: node, resources: {requests: {cpu: 8}}}]}
  badJob: "spec.patches[0].jobs[0].pod.containers[0].resources.requests[cpu]"
- {container: {resources: {requests: {cpu: 8}, limits: {cpu: 2}}}, badRuntime: "resources.requests[cpu]"}
- {trainer: {resourceClaimsPerNode: [{name: gpu, resourceClaimTemplateName: one-gpu}]}}
- {pod: {resourceClaims: [{name: nic, resourceClaimName: shared}]}, container: {resources: {claims: [{name: nic, request: fast}]}}}
- {trainer: {resourceClaimsPerNode: [{name: gpu}]}, badJob: "spec.trainer.resourceClaimsPerNode[0].resourceClaimTemplateName"}
- {trainer: {resourcesPerNode: {claims: [{name: gpu}]}}, badJob: spec.trainer.resourcesPerNode.claims}
- {container: {resources: {claims: [{name: gpu}]}}, badRuntime: "resources.claims[0].name"}
- {patch: {containers: [{name: node, resources: {claims: [{name: gpu}]}}]}, badJob: "spec.patches[0].jobs[0].pod.containers[0].resources.claims[0].name"}
- {patch: {resourceClaims: [{name: gpu}]}, badJob: "spec.patches[0].jobs[0].pod.resourceClaims[0]: Required"}

# Volumes and mounts
- patch:
    volumes:
    - {name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
    - {name: host, hostPath: {path: /mnt, type: Directory}}
    - {name: claim, persistentVolumeClaim: {claimName: data}}
    - {name: share, nfs: {server: files, path: /export}}
    containers:
    - name: node
      volumeMounts:
      - {name: shm, mountPath: /dev/shm}
      - {name: claim, mountPath: /claim, subPath: a/b, readOnly: true, recursiveReadOnly: IfPossible}
      - {name: host, mountPath: /host, subPathExpr: $(A), mountPropagation: HostToContainer}
- pod:
    volumes:
    - {name: keys, secret: {secretName: keys, defaultMode: 256, items: [{key: a, path: b, mode: 256}]}}
    - {name: settings, configMap: {name: settings, items: [{key: a, path: b/c}]}}
    - {name: facts, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}, {path: b, resourceFieldRef: {containerName: node, resource: limits.cpu}}]}}
    - name: all
      projected:
        sources:
        - {secret: {name: keys, items: [{key: a, path: a}]}}
        - {configMap: {name: settings, items: [{key: a, path: b}]}}
        - {serviceAccountToken: {path: token, expirationSeconds: 600}}
  patch: {volumes: [{name: settings, configMap: {defaultMode: 256}}]}
- pod:
    volumes:
    - {name: driver, csi: {driver: csi.example.com, nodePublishSecretRef: {name: keys}}}
    - {name: ceph, cephfs: {monitors: [ceph]}}
    - {name: disk, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}}}}
  container: {volumeDevices: [{name: disk, devicePath: /dev/disk}]}
- {container: {volumeMounts: [{name: data, mountPath: /data}]}, patch: {volumes: [{name: data}]}, warning: "volumeMounts[0].name"}
- {container: {volumeMounts: [{name: data, mountPath: /data}]}, badJob: "the runtime's spec.template.spec.replicatedJobs[0].template.spec.template.spec.containers[0].volumeMounts[0].name"}
- {patch: {containers: [{name: node, volumeMounts: [{name: data, mountPath: /data}]}]}, badJob: "spec.patches[0].jobs[0].pod.containers[0].volumeMounts[0].name"}
- {patch: {volumes: [{name: a}], containers: [{name: node, volumeMounts: [{name: a}]}]}, badJob: "volumeMounts[0].mountPath: Required"}
- {patch: {volumes: [{name: a}, {name: b}], containers: [{name: node, volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /a}]}]}, badJob: "volumeMounts[1].mountPath: Duplicate"}
- {patch: {volumes: [{name: a}], containers: [{name: node, volumeMounts: [{name: a, mountPath: /a, subPath: ../b}]}]}, badJob: "volumeMounts[0].subPath"}
- {patch: {volumes: [{name: a}], containers: [{name: node, volumeMounts: [{name: a, mountPath: /a, mountPropagation: Bidirectional}]}]}, badJob: privileged}
- {pod: {volumes: [{name: first}]}, patch: {volumes: [{name: My_Data}]}, badJob: "spec.patches[0].jobs[0].pod.volumes[0].name"}
- {patch: {volumes: [{name: a, emptyDir: {}, hostPath: {path: /a}}]}, badJob: hostPath and emptyDir}
- {patch: {volumes: [{name: a, persistentVolumeClaim: {}}]}, badJob: "volumes[0].persistentVolumeClaim.claimName: Required"}
- {pod: {volumes: [{name: a, persistentVolumeClaim: {claimName: YOURS}}]}, patch: {volumes: [{name: a, persistentVolumeClaim: {claimName: mine}}]}, warning: claimName}
- {patch: {volumes: [{name: a, secret: {secretName: My Keys}}]}, badJob: "volumes[0].secret.secretName"}
- {pod: {volumes: [{name: a}]}, container: {volumeDevices: [{name: a, devicePath: /a}]}, badJob: "volumeDevices[0].name"}
- {pod: {hostUsers: false}, container: {volumeDevices: [{name: a, devicePath: /a}]}, badRuntime: hostUsers}
- {patch: {volumes: [{name: a, projected: {}}]}, badJob: "volumes[0].projected.sources: Required"}
- {patch: {volumes: [{name: a, nfs: {path: /a}}]}, badJob: "volumes[0].nfs.server: Required"}
- {pod: {volumes: [{name: a, persistentVolumeClaim: {claimName: ""}}]}, patch: {volumes: [{name: a, persistentVolumeClaim: {claimName: mine}}]}, warning: claimName}
- {patch: {volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: *clone}}}]}}
- {patch: {volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSourceRef: {kind: PersistentVolumeClaim, name: seed}}}}}]}}
- {patch: {volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {dataSource: {kind: VolumeSnapshot, name: seed}}}}}]}, badJob: unless apiGroup is set}
- {patch: {volumes: [{name: a, ephemeral: {volumeClaimTemplate: {metadata: {name: a}, spec: *clone}}}]}, badJob: only labels and annotations}
- {patch: {volumes: [{name: a, iscsi: {targetPortal: san, iqn: "iqn.2001-04.com.example:disk", lun: 1}}, {name: b, fc: {targetWWNs: [a], lun: 2}}]}}
- {patch: {volumes: [{name: a, iscsi: {targetPortal: san, iqn: disk, lun: 1}}]}, badJob: iscsi.iqn}
- {patch: {volumes: [{name: a, fc: {}}]}, badJob: targetWWNs or wwids}
- {patch: {volumes: [{name: a, secret: {secretName: a, defaultMode: 777}}]}, badJob: secret.defaultMode}
- {patch: {volumes: [{name: a, configMap: {name: a, items: [{key: a, path: /a}]}}]}, badJob: "configMap.items[0].path"}

# Placement
- patch:
    nodeSelector: {example.com/pool: a100}
    tolerations: [{operator: Exists}, {key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}]
- patch:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}, {key: c, operator: Gt, values: ["2"]}], matchFields: [{key: metadata.name, operator: NotIn, values: [node-0]}]}]
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}]
- pod:
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, namespaces: [team], labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [c], mismatchLabelKeys: [d]}]
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: zone, namespaceSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}}}]
- pod:
    topologySpreadConstraints: [{maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [c]}]
    priorityClassName: system-cluster-critical
- {pod: {nodeName: node-0}}
- {pod: {nodeName: node-0}, patch: {schedulingGates: [{name: wait}]}, badJob: "spec.patches[0].jobs[0].pod.schedulingGates"}
- {patch: {nodeSelector: {pool: a b}}, badJob: "spec.patches[0].jobs[0].pod.nodeSelector[pool]"}
- {patch: {tolerations: [{key: a, effect: Sometimes}]}, badJob: "pod.tolerations[0].effect"}
- {patch: {tolerations: [{key: a, operator: Exists, value: b}]}, badJob: "pod.tolerations[0].value"}
- {patch: {tolerations: [{value: b}]}, badJob: "pod.tolerations[0].operator"}
- {patch: {tolerations: [{key: a, tolerationSeconds: 1}]}, badJob: must be NoExecute}
- {patch: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}}, badJob: nodeSelectorTerms}
- {patch: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, preference: {}}]}}}, badJob: weight}
- {patch: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}}}, badJob: topologyKey}
- {pod: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}, badRuntime: maxSkew}
- {pod: {overhead: {cpu: 1}}, badRuntime: overhead}
- patch: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [a]}]}}}
  badJob: may not repeat a key of labelSelector

# Ports, probes and hooks
- container:
    ports: [{name: metrics, containerPort: 9090, hostPort: 9090}, {containerPort: 9090, protocol: UDP}]
    readinessProbe: {httpGet: {port: metrics, scheme: HTTP, httpHeaders: [{name: Accept, value: a}]}, successThreshold: 2, periodSeconds: 5}
    livenessProbe: {tcpSocket: {port: 9090}, initialDelaySeconds: 1, terminationGracePeriodSeconds: 1}
    startupProbe: {grpc: {port: 9090}, failureThreshold: 30}
    lifecycle: {postStart: {exec: {command: [sh]}}, preStop: {sleep: {seconds: 30}}}
    resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
- {pod: {initContainers: [{name: proxy, image: proxy, restartPolicy: Always, readinessProbe: {exec: {command: [sh]}}, ports: [{containerPort: 80}]}]}}
- {pod: {initContainers: [{name: proxy, image: proxy, readinessProbe: {exec: {command: [sh]}}}]}, badRuntime: restartPolicy Always}
- {pod: {initContainers: [{name: node, image: a}]}, badRuntime: "initContainers[0].name: Duplicate"}
- {container: {ports: [{containerPort: 65536}]}, badRuntime: "ports[0].containerPort"}
- {container: {ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]}, badRuntime: "ports[1]: Duplicate"}
- {container: {ports: [{containerPort: 80, name: much-too-long-a-name}]}, badRuntime: "ports[0].name"}
- {container: {ports: [{containerPort: 80, hostPort: 81}]}, pod: {hostNetwork: true}, badRuntime: hostPort}
- {container: {livenessProbe: {}}, badRuntime: "livenessProbe: Required"}
- {container: {startupProbe: {tcpSocket: {port: 80}, successThreshold: 2}}, badRuntime: successThreshold}
- {container: {lifecycle: {preStop: {sleep: {seconds: 20}}}}, patch: {terminationGracePeriodSeconds: 10}, badJob: "pod.terminationGracePeriodSeconds: Invalid value: does not fit the runtime's"}

# Security and networking
- patch:
    securityContext: {runAsUser: 1000, runAsGroup: 0, fsGroup: 2000, supplementalGroups: [3], fsGroupChangePolicy: OnRootMismatch, seccompProfile: {type: Localhost, localhostProfile: a.json}, sysctls: [{name: net.core.somaxconn, value: "1024"}]}
- container: {securityContext: {runAsUser: 1, allowPrivilegeEscalation: false, capabilities: {add: [IPC_LOCK]}, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: mine}, procMount: Default}}
- {pod: {hostNetwork: true, hostIPC: true, dnsPolicy: ClusterFirstWithHostNet, activeDeadlineSeconds: 60, os: {name: linux}, readinessGates: [{conditionType: example.com/ready}]}}
- pod:
    hostname: head
    hostUsers: false
    shareProcessNamespace: true
    hostAliases: [{ip: 192.0.2.1, hostnames: [files.example.com]}]
    dnsPolicy: None
    dnsConfig: {nameservers: [192.0.2.2], searches: [example.com.], options: [{name: ndots, value: "2"}]}
- {patch: {securityContext: {runAsUser: -1}}, badJob: "spec.patches[0].jobs[0].pod.securityContext.runAsUser"}
- pod: {securityContext: {runAsNonRoot: true}}
  patch: {containers: [{name: node, securityContext: {runAsUser: 0}}]}
  badJob: "spec.patches[0].jobs[0].pod.containers[0].securityContext.runAsUser: Invalid value: 0"
- container: {securityContext: {runAsNonRoot: true}}
  patch: {securityContext: {runAsUser: 0}}
  badJob: "spec.patches[0].jobs[0].pod.securityContext.runAsUser: Invalid value: 0"
- {pod: {securityContext: {runAsNonRoot: true, runAsUser: 0}}, container: {securityContext: {runAsUser: 1000}}}
- {patch: {securityContext: {seccompProfile: {type: Localhost}}}, badJob: localhostProfile}
- container: {securityContext: {allowPrivilegeEscalation: false}}
  patch: {containers: [{name: node, securityContext: {privileged: true}}]}
  badJob: "spec.patches[0].jobs[0].pod.containers[0].securityContext"
- {pod: {dnsPolicy: None}, badRuntime: dnsConfig.nameservers}
- {pod: {hostAliases: [{ip: files}]}, badRuntime: "hostAliases[0].ip"}
- {pod: {hostPID: true, shareProcessNamespace: true}, badRuntime: shareProcessNamespace}
- {pod: {hostIPC: true}, patch: {securityContext: {sysctls: [{name: kernel.shmmax, value: "1"}]}}, badJob: under hostIPC}
- {pod: {os: {name: windows}, hostNetwork: true, securityContext: {runAsNonRoot: true, windowsOptions: {hostProcess: true}}}}
- {pod: {os: {name: windows}}, patch: {securityContext: {fsGroup: 1}}, badJob: "spec.patches[0].jobs[0].pod.securityContext: Forbidden"}
- {pod: {os: {name: windows}, hostIPC: true}, badRuntime: a Windows pod}
- {pod: {os: {name: linux}}, patch: {containers: [{name: node, securityContext: {windowsOptions: {}}}]}, badJob: "containers[0].securityContext.windowsOptions"}
- {patch: {securityContext: {windowsOptions: {hostProcess: true}}}, badJob: needs hostNetwork}
