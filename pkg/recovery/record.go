// Package recovery keeps the store and the host cluster in step. The host's
// garbage collector deletes whatever a missing TrainJob owned, so a server must
// never answer from a store that is empty, foreign or behind. This package
// records the store's position in the host, refuses a store that does not match,
// and holds the commands that back a store up and replace it while jobs keep running.
package recovery

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// RecordName is the ConfigMap, in the server's namespace, that says which store is the right one.
const RecordName = "trainjob-apiserver-store"

// record is what the host knows of the store. Its zero value means that the host knows nothing.
type record struct {
	store.Position
	// unfinished names the command that is replacing the store, or was interrupted.
	unfinished string
}

type hostRecord struct {
	configMaps coreclient.ConfigMapInterface
	namespace  string
}

func newHostRecord(host *rest.Config, namespace string) (hostRecord, error) {
	client, err := coreclient.NewForConfig(host)
	if err != nil {
		return hostRecord{}, err
	}
	return hostRecord{client.ConfigMaps(namespace), namespace}, nil
}

func (h hostRecord) String() string { return "ConfigMap " + h.namespace + "/" + RecordName }

func (h hostRecord) read(ctx context.Context) (record, *corev1.ConfigMap, error) {
	object, err := h.configMaps.Get(ctx, RecordName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return record{}, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: RecordName}}, nil
	}
	if err != nil {
		return record{}, nil, fmt.Errorf("reading %s: %w", h, err)
	}
	checkpoint, err := strconv.ParseInt(object.Data["checkpoint"], 10, 64)
	if err != nil {
		return record{}, nil, fmt.Errorf("%s is damaged; delete it: %w", h, err)
	}
	return record{store.Position{ID: object.Data["id"], Checkpoint: checkpoint}, object.Data["unfinished"]}, object, nil
}

// update writes what change makes of the current record, unless that is the same.
func (h hostRecord) update(ctx context.Context, change func(record) (record, error)) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultRetry, raced, func() error {
		current, object, err := h.read(ctx)
		if err != nil {
			return err
		}
		next, err := change(current)
		if err != nil || next == current {
			return err
		}
		object.Data = map[string]string{"id": next.ID, "checkpoint": strconv.FormatInt(next.Checkpoint, 10)}
		if next.unfinished != "" {
			object.Data["unfinished"] = next.unfinished
		}
		if object.ResourceVersion == "" {
			_, err = h.configMaps.Create(ctx, object, metav1.CreateOptions{})
		} else {
			_, err = h.configMaps.Update(ctx, object, metav1.UpdateOptions{})
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", h, err)
		}
		return nil
	})
}

func (h hostRecord) replace(ctx context.Context, with record) error {
	return h.update(ctx, func(record) (record, error) { return with, nil })
}
