// Command trainjob-apiserver serves Kubeflow TrainJobs as an aggregated API and runs them as JobSets.
package main

import (
	"os"

	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/component-base/cli"
	_ "k8s.io/component-base/logs/json/register"
	_ "k8s.io/component-base/metrics/prometheus/clientgo"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apiserver"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/migrate"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
)

func main() {
	root := apiserver.NewCommand()
	root.AddCommand(recovery.Commands()...)
	root.AddCommand(migrate.Command())
	root.SetContext(genericapiserver.SetupSignalContext())
	os.Exit(cli.Run(root))
}
