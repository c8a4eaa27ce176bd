package apiserver

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/pflag"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/logs"
	logsapi "k8s.io/component-base/logs/api/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

const minCertificateLifetime = time.Minute

// Options are the server's flags.
type Options struct {
	Kubeconfig          string
	Namespace           string
	ProgressURL         string
	InstallRuntimes     bool
	CertificateLifetime time.Duration

	Storage   *StorageOptions
	Serving   *genericoptions.SecureServingOptions
	Generic   *genericoptions.ServerRunOptions
	Features  *genericoptions.FeatureOptions
	Admission *genericoptions.AdmissionOptions
	Audit     *genericoptions.AuditOptions
	Logs      *logs.Options
}

// NewOptions returns the defaults.
func NewOptions() *Options {
	o := &Options{
		Namespace:           "kubeflow-system",
		ProgressURL:         render.DefaultProgressURL,
		InstallRuntimes:     true,
		CertificateLifetime: 365 * 24 * time.Hour,

		Storage:   NewStorageOptions(),
		Serving:   genericoptions.NewSecureServingOptions(),
		Generic:   genericoptions.NewServerRunOptions(),
		Features:  genericoptions.NewFeatureOptions(),
		Admission: newAdmissionOptions(),
		Audit:     genericoptions.NewAuditOptions(),
		Logs:      logs.NewOptions(),
	}
	o.Serving.BindPort, o.Serving.Required = 8443, true
	// The host sends every caller's requests down one connection.
	o.Serving.HTTP2MaxStreamsPerConnection = 1000
	// Without these, open watches hold up a shutdown for a minute.
	o.Generic.ShutdownSendRetryAfter = true
	o.Generic.ShutdownWatchTerminationGracePeriod = 5 * time.Second
	return o
}

// Flags returns the flags in sections, the few that most installations need first.
func (o *Options) Flags() cliflag.NamedFlagSets {
	var sections cliflag.NamedFlagSets
	first := sections.FlagSet("main")
	first.StringVar(&o.Kubeconfig, "kubeconfig", o.Kubeconfig,
		"Kubeconfig for the host cluster. If unset, the pod's ServiceAccount is used.")
	first.StringVar(&o.Namespace, "namespace", o.Namespace,
		"Namespace of the server's Service, and of what it keeps in the host.")
	first.StringVar(&o.ProgressURL, "progress-url", o.ProgressURL,
		"The host API server as training pods reach it, for their progress reports. Empty turns reports off.")
	first.BoolVar(&o.InstallRuntimes, "install-runtimes", o.InstallRuntimes,
		"Install the shipped ClusterTrainingRuntimes. Edited and deleted ones are left alone.")

	add := func(section string, addFlags func(*pflag.FlagSet)) {
		all := pflag.NewFlagSet(section, pflag.ContinueOnError)
		addFlags(all)
		all.VisitAll(func(flag *pflag.Flag) {
			switch flag.Name {
			case "data-dir", "etcd-servers", "bind-address", "secure-port":
				first.AddFlag(flag)
			case "cert-dir":
				// Certificates are never written to disk.
			default:
				sections.FlagSet(section).AddFlag(flag)
			}
		})
	}
	add("storage", o.Storage.AddFlags)
	add("serving", o.Serving.AddFlags)
	sections.FlagSet("serving").DurationVar(&o.CertificateLifetime, "certificate-lifetime", o.CertificateLifetime,
		"Validity of the certificate and CA that the server makes unless --tls-cert-file is set. They are replaced after two thirds of it.")
	first.Lookup("secure-port").Usage = "The port on which to serve HTTPS."
	sections.FlagSet("serving").Lookup("tls-cert-file").Usage =
		"A serving certificate of your own, reloaded when it changes. The APIServices' caBundle is then yours to keep."
	add("admission", o.Admission.AddFlags)
	add("audit", o.Audit.AddFlags)
	add("generic", o.Generic.AddUniversalFlags)
	add("generic", o.Features.AddFlags)
	logsapi.AddFlags(o.Logs, sections.FlagSet("logging"))
	return sections
}

// Validate reports every mistake in the options.
func (o *Options) Validate() error {
	var errs []error
	if o.Namespace == "" {
		errs = append(errs, errors.New("--namespace must not be empty"))
	}
	if u, err := url.Parse(o.ProgressURL); o.ProgressURL != "" && (err != nil || u.Scheme != "https" || u.Host == "") {
		errs = append(errs, fmt.Errorf("--progress-url must be an https URL or empty, not %q", o.ProgressURL))
	}
	if o.CertificateLifetime < minCertificateLifetime {
		errs = append(errs, fmt.Errorf("--certificate-lifetime must be at least %s", minCertificateLifetime))
	}
	errs = append(errs, o.Storage.Validate()...)
	errs = append(errs, o.Serving.Validate()...)
	errs = append(errs, o.Generic.Validate()...)
	errs = append(errs, o.Admission.Validate()...)
	errs = append(errs, o.Audit.Validate()...)
	return errors.Join(errs...)
}
