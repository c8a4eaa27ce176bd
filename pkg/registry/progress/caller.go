package progress

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/metadata"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// podIdentity is the pod that a token is bound to, as the host vouches.
type podIdentity struct {
	namespace, name string
	uid             types.UID
}

func callingPod(ctx context.Context) (podIdentity, error) {
	errNoPod := errors.New("only a service account token that is bound to a pod of the job may report its progress")
	caller, found := request.UserFrom(ctx)
	if !found {
		return podIdentity{}, errNoPod
	}
	namespace, _, err := serviceaccount.SplitUsername(caller.GetName())
	names, uids := caller.GetExtra()[serviceaccount.PodNameKey], caller.GetExtra()[serviceaccount.PodUIDKey]
	if err != nil || len(names) != 1 || len(uids) != 1 {
		return podIdentity{}, errNoPod
	}
	if namespace != request.NamespaceValue(ctx) {
		return podIdentity{}, fmt.Errorf("the token belongs to namespace %s", namespace)
	}
	return podIdentity{namespace: namespace, name: names[0], uid: types.UID(uids[0])}, nil
}

// ancestry leads from a pod up to the object that a TrainJob controls.
var ancestry = []schema.GroupVersionResource{
	corev1.SchemeGroupVersion.WithResource("pods"),
	batchv1.SchemeGroupVersion.WithResource("jobs"),
	jobsetv1alpha2.GroupVersion.WithResource("jobsets"),
}

const (
	rememberedPods = 1 << 16
	// A pod keeps its job for life. One that has none may yet get it back, as
	// during a restore, but is remembered too so that it cannot flood the host.
	rememberOwned    = time.Hour
	rememberStranger = 10 * time.Second
)

// podOwners finds which TrainJob a pod belongs to, without watching any pods.
type podOwners struct {
	host    metadata.Interface
	known   *cache.LRUExpireCache
	lookups singleflight.Group
}

func newPodOwners(host metadata.Interface) *podOwners {
	return &podOwners{host: host, known: cache.NewLRUExpireCache(rememberedPods)}
}

// jobOf gives the UID of what controls the pod's JobSet, or "" if there is nothing.
func (o *podOwners) jobOf(ctx context.Context, pod podIdentity) (types.UID, error) {
	if owner, found := o.known.Get(pod.uid); found {
		return owner.(types.UID), nil
	}
	owner, err, _ := o.lookups.Do(string(pod.uid), func() (any, error) {
		owner, err := o.climb(ctx, pod)
		switch {
		case owner != "":
			o.known.Add(pod.uid, owner, rememberOwned)
		case err == nil:
			o.known.Add(pod.uid, owner, rememberStranger)
		}
		return owner, err
	})
	return owner.(types.UID), err
}

// climb follows controller references by UID; labels and names prove nothing.
func (o *podOwners) climb(ctx context.Context, pod podIdentity) (types.UID, error) {
	next := &metav1.OwnerReference{Name: pod.name, UID: pod.uid}
	for _, resource := range ancestry {
		object, err := o.host.Resource(resource).Namespace(pod.namespace).Get(ctx, next.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		if object.UID != next.UID {
			return "", nil
		}
		if next = metav1.GetControllerOfNoCopy(object); next == nil {
			return "", nil
		}
	}
	return next.UID, nil
}
