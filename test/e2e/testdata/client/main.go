// Command client uses every part of pkg/generated as another module would.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	apply "github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/applyconfiguration/trainer/v1alpha2"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/informers/externalversions"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, namespace := context.Background(), os.Args[2]
	client := versioned.NewForConfigOrDie(must(clientcmd.BuildConfigFromFlags("", os.Args[1])))

	job := apply.TrainJob("job", namespace).WithSpec(apply.TrainJobSpec().
		WithRuntimeRef(apply.RuntimeRef().WithName("torch-distributed")).
		WithSuspend(true).
		WithTrainer(apply.Trainer().WithNumNodes(2)))
	applied := must(client.TrainerV1alpha2().TrainJobs(namespace).Apply(ctx, job, metav1.ApplyOptions{FieldManager: "example"}))
	owned := must(apply.ExtractTrainJob(applied, "example"))

	informers := externalversions.NewSharedInformerFactoryWithOptions(client, 0, externalversions.WithNamespace(namespace))
	lister := informers.Trainer().V1alpha1().TrainJobs().Lister()
	informers.Start(ctx.Done())
	informers.WaitForCacheSync(ctx.Done())
	listed := must(lister.TrainJobs(namespace).Get("job"))

	fmt.Printf("listed %s with %d nodes; the manager owns %d nodes\n", listed.Name, *listed.Spec.Trainer.NumNodes, *owned.Spec.Trainer.NumNodes)
}
