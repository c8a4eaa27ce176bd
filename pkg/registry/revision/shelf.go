package revision

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// shelf holds the revisions of one runtime kind, as objects of that kind and
// with its storage settings. Whoever encrypts a kind thus encrypts its
// revisions, without having to know that they exist.
type shelf struct {
	storage.Interface
	kind    trainer.RuntimeKind
	prefix  string
	destroy func()
}

func openShelf(getter generic.RESTOptionsGetter, kind trainer.RuntimeKind) (*shelf, error) {
	opts, err := getter.GetRESTOptions(trainer.Resource(kind.Plural), kind.New())
	if err != nil {
		return nil, err
	}
	config := *opts.StorageConfig
	// A name of its own keeps the runtimes' storage metrics true.
	config.GroupResource = trainer.Resource(kind.Singular + "revisions")

	s := &shelf{kind: kind, prefix: "/" + config.GroupResource.Group + "/" + config.GroupResource.Resource}
	keyOf := func(obj runtime.Object) (string, error) { return s.key(HashOf(trainer.AsRuntime(obj))), nil }
	s.Interface, s.destroy, err = opts.Decorator(&config, s.prefix, keyOf, kind.New, kind.NewList, storage.DefaultClusterScopedAttr, nil, nil)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", config.GroupResource, err)
	}
	return s, nil
}

func (s *shelf) key(hash string) string {
	return s.prefix + "/" + hash
}

// list is a consistent read.
func (s *shelf) list(ctx context.Context) ([]*trainer.Runtime, error) {
	list := s.kind.NewList()
	if err := s.GetList(ctx, s.prefix, storage.ListOptions{Recursive: true, Predicate: storage.Everything}, list); err != nil {
		return nil, err
	}
	var stored []*trainer.Runtime
	err := meta.EachListItem(list, func(obj runtime.Object) error {
		stored = append(stored, trainer.AsRuntime(obj))
		return nil
	})
	return stored, err
}
