# Ends a running pod as its annotations say. A pod without them runs for ever.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-end
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - {key: '.metadata.annotations["local-cluster/exit-code"]', operator: Exists}
    - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
    - {key: .status.phase, operator: In, values: [Running]}
  delay:
    durationMilliseconds: 0
    durationFrom:
      expressionFrom: '.metadata.annotations["local-cluster/run-for"]'
  next:
    statusTemplate: |
      {{ $now := Now }}
      {{ $started := .status.startTime }}
      {{ $code := index .metadata.annotations "local-cluster/exit-code" }}
      {{ $reason := index .metadata.annotations "local-cluster/reason" }}
      {{ $succeeded := eq $code "0" }}
      phase: {{ if $succeeded }}Succeeded{{ else }}Failed{{ end }}
      conditions:
      - {type: Ready, status: "False", lastTransitionTime: {{ $now | Quote }}}
      - {type: ContainersReady, status: "False", lastTransitionTime: {{ $now | Quote }}}
      containerStatuses:
      {{ range .spec.containers }}
      - name: {{ .name | Quote }}
        image: {{ .image | Quote }}
        ready: false
        started: false
        restartCount: 0
        state:
          terminated:
            exitCode: {{ $code }}
            reason: {{ if $reason }}{{ $reason | Quote }}{{ else if $succeeded }}Completed{{ else }}Error{{ end }}
            startedAt: {{ $started | Quote }}
            finishedAt: {{ $now | Quote }}
      {{ end }}
