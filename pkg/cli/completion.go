package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// completionTimeout bounds how long the shell hangs on an unreachable cluster.
const completionTimeout = 5 * time.Second

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	// This fails only for a flag that the program does not define.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

// offering completes from the candidates that find returns. A shell has no
// place for an error, so an error offers nothing.
func offering(find func(ctx context.Context, args []string) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		candidates, err := find(ctx, args)
		if err != nil {
			cobra.CompDebugln(escape(err.Error()), false)
		}
		return slices.DeleteFunc(candidates, func(candidate string) bool {
			return !strings.HasPrefix(candidate, typed)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

func (p *plugin) completeConfigFlags(root *cobra.Command) {
	completeFlag(root, "namespace", offering(func(ctx context.Context, _ []string) ([]string, error) {
		return p.names(ctx, schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}, "")
	}))
	completeFlag(root, "context", offering(func(context.Context, []string) ([]string, error) {
		kubeconfig, err := p.config.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(kubeconfig.Contexts)), err
	}))
}

// otherJobs lists the jobs that the command line does not name yet.
func (p *plugin) otherJobs(ctx context.Context, args []string) ([]string, error) {
	namespace, _, err := p.namespace()
	if err != nil {
		return nil, err
	}
	names, err := p.names(ctx, trainer.OwnerKind.GroupVersion().WithResource("trainjobs"), namespace)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(args, name) }), err
}

// firstJob is otherJobs for a command that takes one name.
func (p *plugin) firstJob(ctx context.Context, args []string) ([]string, error) {
	if len(args) > 0 {
		return nil, nil
	}
	return p.otherJobs(ctx, args)
}

func (p *plugin) stepsOfJob(ctx context.Context, args []string) ([]string, error) {
	if len(args) == 0 {
		return nil, nil
	}
	o, err := p.observe(ctx, args[0], podsOnly)
	if err != nil {
		return nil, err
	}
	s, err := o.snapshot()
	if err != nil {
		return nil, err
	}
	return s.stepNames(), nil
}

func (p *plugin) names(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]string, error) {
	config, err := p.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	list, err := client.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Name
	}
	return names, nil
}
