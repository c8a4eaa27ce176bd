package store

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
)

// Options says where the store is and how it is kept.
type Options struct {
	DataDir string
	Etcd    genericoptions.EtcdOptions
	// Quota bounds the embedded store.
	Quota resource.QuantityValue

	SnapshotDir       string
	SnapshotInterval  time.Duration
	SnapshotRetention int
}

// NewOptions returns the defaults for objects stored with the given codec.
func NewOptions(codec runtime.Codec) Options {
	etcd := genericoptions.NewEtcdOptions(storagebackend.NewDefaultConfig("/trainjob-apiserver", codec))
	// Parallel deletions share a disk flush.
	etcd.DeleteCollectionWorkers = 16
	return Options{
		Etcd:              *etcd,
		Quota:             resource.QuantityValue{Quantity: resource.MustParse("2Gi")},
		SnapshotInterval:  time.Hour,
		SnapshotRetention: 24,
	}
}

// AddLocationFlags adds the flags that every command needs to find and read the store.
func (o *Options) AddLocationFlags(fs *pflag.FlagSet) {
	fs.StringVar(&o.DataDir, "data-dir", o.DataDir, "Directory for the embedded etcd and for snapshots. Required unless --etcd-servers is set.")
	fs.StringVar(&o.SnapshotDir, "snapshot-dir", o.SnapshotDir, "Directory for snapshots. Defaults to snapshots in --data-dir.")
	fs.Var(&o.Quota, "store-quota", "Size of the embedded etcd at which new objects are refused.")
	o.addStandardFlags(fs, "etcd-servers", "etcd-prefix", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "encryption-provider-config")
}

// AddFlags adds the flags of a server.
func (o *Options) AddFlags(fs *pflag.FlagSet) {
	o.AddLocationFlags(fs)
	fs.DurationVar(&o.SnapshotInterval, "snapshot-interval", o.SnapshotInterval, "Time between scheduled snapshots of a store that has changed. 0 turns them off.")
	fs.IntVar(&o.SnapshotRetention, "snapshot-retention", o.SnapshotRetention, "Number of scheduled snapshots to keep.")
	o.addStandardFlags(fs, "etcd-compaction-interval", "etcd-healthcheck-timeout", "encryption-provider-config-automatic-reload", "delete-collection-workers")
}

// addStandardFlags picks from the library's flags. The rest would split the
// store or turn off the watch cache, on which the controller depends.
func (o *Options) addStandardFlags(fs *pflag.FlagSet, names ...string) {
	standard := pflag.NewFlagSet("etcd", pflag.ContinueOnError)
	o.Etcd.AddFlags(standard)
	for _, name := range names {
		fs.AddFlag(standard.Lookup(name))
	}
}

// Validate reports every flag that is wrong.
func (o *Options) Validate() []error {
	var errs []error
	if o.DataDir == "" && !o.External() {
		errs = append(errs, errors.New("set --data-dir for the embedded etcd, or --etcd-servers for an external one"))
	}
	if least := resource.MustParse("1Mi"); o.Quota.Cmp(least) < 0 {
		errs = append(errs, fmt.Errorf("--store-quota must be at least %s", &least))
	}
	if o.SnapshotInterval < 0 {
		errs = append(errs, errors.New("--snapshot-interval must not be negative"))
	}
	if o.SnapshotRetention < 1 {
		errs = append(errs, errors.New("--snapshot-retention must be at least 1"))
	}
	if o.Etcd.EncryptionProviderConfigAutomaticReload && o.Etcd.EncryptionProviderConfigFilepath == "" {
		errs = append(errs, errors.New("--encryption-provider-config-automatic-reload needs --encryption-provider-config"))
	}
	return errs
}

// External reports whether etcd runs outside this process.
func (o *Options) External() bool {
	return len(o.Etcd.StorageConfig.Transport.ServerList) > 0
}

// Snapshots returns the snapshot directory, or "" if there is none.
func (o *Options) Snapshots() SnapshotDir {
	if o.SnapshotDir == "" && o.DataDir != "" {
		return SnapshotDir(filepath.Join(o.DataDir, "snapshots"))
	}
	return SnapshotDir(o.SnapshotDir)
}

func (o *Options) prefix() string {
	return path.Join("/", o.Etcd.StorageConfig.Prefix)
}
