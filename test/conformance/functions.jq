def named($name): map(select(.name == $name)) | first;

# A replicated job, its pod spec, and the pods that it runs at once.
def rj($job): .jobset.spec.replicatedJobs // [] | named($job);
def pod($job): rj($job).template.spec.template.spec;
def pods($job): (rj($job) | values | (.replicas // 1) * (.template.spec.parallelism // 1)) // 0;

# A container, by default "node", and its variables by name.
def ctr($job; $name): pod($job) | [] + .containers + .initContainers | named($name);
def ctr($job): ctr($job; "node");
def vars($job; $name): reduce (ctr($job; $name).env // [])[] as $var ({}; .[$var.name] = ($var.value // $var.valueFrom // ""));
def vars($job): vars($job; "node");

def cond($type): .job.status.conditions // [] | map(select(.type == $type)) | first;
def hosts: (.configmaps["\(.job.metadata.name)-mpi-hostfile"].data.hostfile // "") / "\n" - [""];
