// Command bench measures trainjob-apiserver beside the floor (the same JobSets
// made directly) and, given a copy, beside Kubeflow Trainer. One load generator
// speaks v1alpha1 through the host as an ordinary user. Sides take turns, each
// on a fresh cluster, and the table holds medians. It needs Linux's /proc.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// side is who turns the load into JobSets.
type side string

const (
	ours  side = "trainjob-apiserver"
	peer  side = "Trainer"
	floor side = "JobSets made directly"
)

type config struct {
	peer       cluster.Peer
	scenarios  []string
	sides      []side
	rounds     int
	clients    int
	samples    int
	burst      int
	stored     int
	watchers   int
	nodes      int
	idle       time.Duration
	profileDir string
}

// scenario measures a few rows of the table.
type scenario struct {
	name, about string
	sides       []side
	// alone gives it a cluster of its own, in one round only: it is slow, and compares nothing.
	alone    bool
	optional bool
	measure  func(*run, context.Context) error
}

var (
	allSides = []side{ours, peer, floor}
	servers  = []side{ours, peer}
	onlyOurs = []side{ours}
)

// scenarios run in this order, those that leave least behind first.
var scenarios = []scenario{
	{name: "reads", about: "list, table, selector, render and progress among 100 jobs", sides: servers, measure: (*run).reads},
	{name: "latency", about: "one create, apply or GET, and create to JobSet", sides: allSides, measure: (*run).latency},
	{name: "flood", about: "create to JobSet while one job floods the server with progress reports", sides: onlyOurs, measure: (*run).flood},
	{name: "burst", about: "rate and CPU of --burst Torch jobs", sides: allSides, measure: (*run).torchBurst},
	{name: "mpi", about: "a burst of --samples MPI jobs", sides: allSides, measure: (*run).mpiBurst},
	{name: "script", about: "a burst of --samples jobs with a 100 KB script", sides: allSides, measure: (*run).scriptBurst},
	{name: "watchers", about: "--samples creates seen by --watchers watchers", sides: servers, measure: (*run).watch},
	{name: "api", about: "create, read, patch, apply and delete --stored jobs", sides: servers, measure: (*run).api},
	{name: "plugin", about: "kubectl trainjob on a running job of --nodes nodes", sides: onlyOurs, alone: true, measure: (*run).plugin},
	{name: "resident", about: "memory, idling and restart at --stored jobs with JobSets", sides: onlyOurs, alone: true, measure: (*run).resident},
	{name: "scale", about: "time and memory a job at --stored jobs and ten times that", sides: onlyOurs, alone: true, optional: true, measure: (*run).scale},
}

func main() {
	log.SetFlags(log.Ltime)
	cfg, err := parseFlags()
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	results := &table{}
	err = measureAll(ctx, cfg, results)
	stop()
	results.print(os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags() (*config, error) {
	var names, defaults []string
	about := "scenarios to run, out of:\n"
	for _, s := range scenarios {
		names = append(names, s.name)
		about += fmt.Sprintf("  %-9s %s\n", s.name, s.about)
		if !s.optional {
			defaults = append(defaults, s.name)
		}
	}
	cfg := &config{}
	pflag.StringVar(&cfg.peer.Binary, "peer", "", "path of Trainer's trainer-controller-manager")
	pflag.StringVar(&cfg.peer.Manifests, "peer-manifests", "", "path of Trainer's manifests/base directory")
	pflag.StringSliceVar(&cfg.scenarios, "scenarios", defaults, about)
	sides := pflag.StringSlice("sides", []string{"ours", "peer", "floor"}, "sides to measure; the peer needs --peer")
	pflag.IntVar(&cfg.rounds, "rounds", 3, "fresh clusters for each side")
	pflag.IntVar(&cfg.clients, "clients", 16, "concurrent requests")
	pflag.IntVar(&cfg.samples, "samples", 50, "requests behind a latency, and jobs in a small set")
	pflag.IntVar(&cfg.burst, "burst", 500, "jobs in the Torch burst")
	pflag.IntVar(&cfg.stored, "stored", 10000, "jobs in a large set")
	pflag.IntVar(&cfg.watchers, "watchers", 200, "concurrent watches")
	pflag.IntVar(&cfg.nodes, "nodes", 1000, "nodes of the plugin's job")
	pflag.DurationVar(&cfg.idle, "idle", 15*time.Second, "how long to observe an idle server")
	pflag.StringVar(&cfg.profileDir, "profile", "", "directory for CPU and heap profiles of trainjob-apiserver; they slow it down")
	pflag.Parse()

	for _, name := range *sides {
		side, ok := map[string]side{"ours": ours, "peer": peer, "floor": floor}[name]
		if !ok {
			return nil, fmt.Errorf("--sides: %q is none of ours, peer, floor", name)
		}
		if side != peer || cfg.peer.Binary != "" {
			cfg.sides = append(cfg.sides, side)
		}
	}
	for _, name := range cfg.scenarios {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--scenarios: %q is none of %s", name, strings.Join(names, ", "))
		}
	}
	switch {
	case pflag.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q; see --help", pflag.Arg(0))
	case (cfg.peer.Binary == "") != (cfg.peer.Manifests == ""):
		return nil, errors.New("--peer and --peer-manifests go together")
	case min(cfg.rounds, cfg.clients, cfg.samples, cfg.burst, cfg.stored, cfg.watchers, cfg.nodes) < 1 || cfg.idle <= 0:
		return nil, errors.New("every count and duration must be positive")
	}
	return cfg, nil
}

func measureAll(ctx context.Context, cfg *config, results *table) error {
	var together, alone []scenario
	for _, s := range scenarios {
		switch {
		case !slices.Contains(cfg.scenarios, s.name):
		case !s.alone:
			together = append(together, s)
		case slices.Contains(cfg.sides, ours):
			alone = append(alone, s)
		}
	}
	for round := range cfg.rounds {
		for _, side := range cfg.sides {
			plan := slices.DeleteFunc(slices.Clone(together), func(s scenario) bool { return !slices.Contains(s.sides, side) })
			if len(plan) == 0 {
				continue
			}
			log.Printf("Round %d of %d: %s", round+1, cfg.rounds, side)
			if err := measure(ctx, cfg, results, side, plan...); err != nil {
				return err
			}
		}
	}
	for _, s := range alone {
		log.Printf("Once: %s", ours)
		if err := measure(ctx, cfg, results, ours, s); err != nil {
			return err
		}
	}
	return nil
}
