apiVersion: v2
name: trainjob-apiserver
description: An aggregated API server that serves Kubeflow TrainJobs and runs them as JobSets.
type: application
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.32.0-0"
