package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// podState is what a pod is doing, and what is wrong with it.
type podState struct {
	// word is the state as a step's summary counts it.
	word string
	// trouble completes a sentence about the pod, and is empty if it is healthy.
	trouble string
	// detail is the message of the component that noticed.
	detail string
	// failedAt is set if the trouble is a failure and its time is known.
	failedAt time.Time
	failure  bool
}

// The words for a pod's state, in the order of a step's summary.
const (
	wordRunning       = "running"
	wordSucceeded     = "succeeded"
	wordStarting      = "starting"
	wordPending       = "pending"
	wordUnschedulable = "unschedulable"
	wordStuck         = "stuck"
	wordCrashing      = "crashing"
	wordFailed        = "failed"
	wordStopping      = "stopping"
)

var stateWords = []string{
	wordRunning, wordSucceeded, wordStarting, wordPending, wordUnschedulable, wordStuck, wordCrashing, wordFailed, wordStopping,
}

// stateOf judges a pod. warning is the latest Warning event about it, or nil.
func stateOf(pod *corev1.Pod, warning *corev1.Event) podState {
	if pod.Status.Phase == corev1.PodSucceeded {
		return podState{word: wordSucceeded}
	}
	if pod.DeletionTimestamp != nil {
		return stoppingState(pod)
	}
	if pod.Status.Phase == corev1.PodFailed {
		return failedState(pod)
	}
	if pod.Spec.NodeName == "" {
		return unscheduledState(pod, warning)
	}
	for _, container := range containersOf(pod) {
		if state, found := containerTrouble(pod, container); found {
			return state
		}
	}
	state := podState{word: wordRunning}
	if pod.Status.Phase != corev1.PodRunning {
		state.word = wordStarting
		if warning != nil && warning.Reason != "FailedScheduling" {
			state.trouble, state.detail = fmt.Sprintf("cannot start yet (%s)", warning.Reason), warning.Message
			return state
		}
	}
	return withPastFailure(state, pod)
}

// stoppingState leaves out the exit codes that the deletion itself causes.
func stoppingState(pod *corev1.Pod) podState {
	state := podState{word: wordStopping}
	if disruption := podCondition(pod, corev1.DisruptionTarget, corev1.ConditionTrue); disruption != nil {
		return disruptedState(wordStopping, disruption)
	}
	deletedAt := pod.DeletionTimestamp.Time
	if grace := pod.DeletionGracePeriodSeconds; grace != nil {
		deletedAt = deletedAt.Add(-time.Duration(*grace) * time.Second)
	}
	for _, container := range containersOf(pod) {
		if end := container.State.Terminated; end != nil && end.ExitCode != 0 && end.FinishedAt.Time.Before(deletedAt) {
			return exitState(wordStopping, pod, container, end)
		}
	}
	return withPastFailure(state, pod)
}

func disruptedState(word string, disruption *corev1.PodCondition) podState {
	return podState{word: word, trouble: fmt.Sprintf("got evicted (%s)", disruption.Reason), detail: disruption.Message,
		failedAt: disruption.LastTransitionTime.Time, failure: true}
}

func failedState(pod *corev1.Pod) podState {
	if disruption := podCondition(pod, corev1.DisruptionTarget, corev1.ConditionTrue); disruption != nil {
		return disruptedState(wordFailed, disruption)
	}
	state := podState{word: wordFailed, trouble: "failed", detail: pod.Status.Message, failure: true}
	if pod.Status.Reason != "" {
		state.trouble = fmt.Sprintf("failed (%s)", pod.Status.Reason)
		return state
	}
	// Sidecars are killed once the pod has failed, so the first exit is the cause.
	var exits []podState
	for _, container := range containersOf(pod) {
		if end := container.State.Terminated; end != nil && end.ExitCode != 0 {
			exits = append(exits, exitState(wordFailed, pod, container, end))
		}
	}
	if len(exits) == 0 {
		return state
	}
	return slices.MinFunc(exits, func(a, b podState) int { return a.failedAt.Compare(b.failedAt) })
}

func unscheduledState(pod *corev1.Pod, warning *corev1.Event) podState {
	if len(pod.Spec.SchedulingGates) > 0 {
		return podState{word: wordPending, trouble: "cannot be scheduled yet", detail: "held by scheduling gate " + pod.Spec.SchedulingGates[0].Name}
	}
	var why string
	if refusal := podCondition(pod, corev1.PodScheduled, corev1.ConditionFalse); refusal != nil {
		why = refusal.Message
	} else if warning != nil {
		why = warning.Message
	} else {
		return podState{word: wordPending}
	}
	// The scheduler goes on to list the remedies that it tried in vain.
	for _, remedy := range []string{" no new claims to deallocate", " preemption:"} {
		why, _, _ = strings.Cut(why, remedy)
	}
	return podState{word: wordUnschedulable, trouble: "cannot be scheduled", detail: why}
}

// containerTrouble finds what keeps a container of a live pod from running.
func containerTrouble(pod *corev1.Pod, container *corev1.ContainerStatus) (podState, bool) {
	if end := container.State.Terminated; end != nil && end.ExitCode != 0 {
		return exitState(wordCrashing, pod, container, end), true
	}
	waiting := container.State.Waiting
	if waiting == nil {
		return podState{}, false
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "RegistryUnavailable":
		return podState{word: wordStuck, trouble: fmt.Sprintf("cannot pull image %s (%s)", container.Image, waiting.Reason), detail: waiting.Message}, true
	case "", "ContainerCreating", "PodInitializing":
		return podState{}, false
	}
	if last := container.LastTerminationState.Terminated; last != nil && waiting.Reason == "CrashLoopBackOff" {
		state := exitState(wordCrashing, pod, container, last)
		state.trouble += ", and will be tried again (CrashLoopBackOff)"
		return state, true
	}
	return podState{word: wordStuck, trouble: fmt.Sprintf("cannot start container %s (%s)", container.Name, waiting.Reason), detail: waiting.Message}, true
}

// withPastFailure adds to a healthy state the failure behind a restart, if there was one.
func withPastFailure(state podState, pod *corev1.Pod) podState {
	for _, container := range containersOf(pod) {
		if last := container.LastTerminationState.Terminated; last != nil && last.ExitCode != 0 {
			past := exitState(state.word, pod, container, last)
			past.trouble += ", then restarted"
			return past
		}
	}
	return state
}

func exitState(word string, pod *corev1.Pod, container *corev1.ContainerStatus, end *corev1.ContainerStateTerminated) podState {
	trouble := fmt.Sprintf("failed with exit code %d", end.ExitCode)
	switch {
	case end.Reason == "OOMKilled":
		trouble = fmt.Sprintf("ran out of memory (OOMKilled, exit code %d)", end.ExitCode)
	case end.Reason != "" && end.Reason != "Error":
		trouble += fmt.Sprintf(" (%s)", end.Reason)
	}
	if container.Name != mainContainer(pod) {
		trouble += " in container " + container.Name
	}
	// A termination message is often the tail of the log, where the error comes last.
	message := strings.TrimSpace(end.Message)
	message = message[strings.LastIndexByte(message, '\n')+1:]
	return podState{word: word, trouble: trouble, detail: message, failedAt: end.FinishedAt.Time, failure: true}
}

// containersOf lists a pod's containers in the order in which they start.
func containersOf(pod *corev1.Pod) []*corev1.ContainerStatus {
	var containers []*corev1.ContainerStatus
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			containers = append(containers, &statuses[i])
		}
	}
	return containers
}

// mainContainer names the container that does the step's work.
func mainContainer(pod *corev1.Pod) string {
	first := ""
	for i := range pod.Spec.Containers {
		switch name := pod.Spec.Containers[i].Name; name {
		case trainer.NodeContainer, trainer.DatasetInitializerStep, trainer.ModelInitializerStep:
			return name
		default:
			first = cmp.Or(first, name)
		}
	}
	return first
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus) *corev1.PodCondition {
	for i := range pod.Status.Conditions {
		if condition := &pod.Status.Conditions[i]; condition.Type == kind && condition.Status == status {
			return condition
		}
	}
	return nil
}
