---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: notebook
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: notebook
    uid: 00000000-0000-0000-0000-000000000001
spec:
  replicatedJobs:
  - groupName: default
    name: node
    replicas: 1
    template:
      metadata:
        labels:
          trainer.kubeflow.org/trainjob-ancestor-step: trainer
      spec:
        completions: 2
        parallelism: 2
        template:
          metadata: {}
          spec:
            containers:
            - command:
              - bash
              - -c
              - "set -eu\ncat > /tmp/train.py <<'PY'\nROWS = [\n    (0, \"naïve café\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (1, \"Grüße\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (2,
                \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\",
                r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (3, \"обучение\", 'say \"hi\"',
                \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (4, \"μέγεθος\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (5,
                \"\U0001F680 done\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (6, \"naïve
                café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\",
                r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (7, \"Grüße\", 'say \"hi\"',
                \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (8, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (9,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (10, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (11, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (12, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (13, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (14, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (15,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (16, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (17, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (18, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (19, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (20, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (21,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (22, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (23, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (24, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (25, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (26, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (27,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (28, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (29, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (30, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (31, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (32, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (33,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (34, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (35, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (36, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (37, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (38, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (39,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (40, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (41, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (42, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (43, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (44, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (45,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (46, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (47, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (48, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (49, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (50, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (51,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (52, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (53, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (54, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (55, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (56, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (57,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (58, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (59, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (60, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (61, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (62, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (63,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (64, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (65, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (66, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (67, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (68, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (69,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (70, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (71, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (72, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (73, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (74, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (75,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (76, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (77, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (78, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (79, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (80, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (81,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (82, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (83, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (84, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (85, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (86, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (87,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (88, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (89, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (90, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (91, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (92, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (93,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (94, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (95, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (96, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (97, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (98, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (99,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (100, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (101, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (102, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (103, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (104, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (105,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (106, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (107, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (108, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (109, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (110, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (111,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (112, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (113, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (114, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (115, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (116, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (117,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (118, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (119, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (120, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (121, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (122, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (123,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (124, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (125, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (126, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (127, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (128, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (129,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (130, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (131, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (132, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (133, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (134, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (135,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (136, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (137, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (138, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (139, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (140, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (141,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (142, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (143, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (144, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (145, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (146, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (147,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (148, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (149, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (150, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (151, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (152, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (153,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (154, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (155, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (156, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (157, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (158, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (159,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (160, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (161, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (162, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (163, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (164, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (165,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (166, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (167, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (168, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (169, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (170, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (171,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (172, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (173, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (174, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (175, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (176, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (177,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (178, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (179, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (180, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (181, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (182, \"学習率\", 'say \"hi\"', \"it's $(RUN_NAME)\",
                \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (183,
                \"обучение\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME}
                `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (184, \"μέγεθος\", 'say
                \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n    (185, \"\U0001F680 done\", 'say \"hi\"', \"it's
                $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n
                \   (186, \"naïve café\", 'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT)
                ${HOME} `id`\", r\"a\\tb\\\\c\", \"<&> 100%s\"),\n    (187, \"Grüße\",
                'say \"hi\"', \"it's $(RUN_NAME)\", \"$$(KEPT) ${HOME} `id`\", r\"a\\tb\\\\c\",
                \"<&> 100%s\"),\n]\n\n\ndef main():\n\tprint(f\"{len(ROWS)} rows —
                fin\")\n\n\nmain()\nPY\nexec torchrun /tmp/train.py --out \"$(OUT_DIR)\"\n"
              env:
              - name: PET_NNODES
                value: "2"
              - name: PET_NPROC_PER_NODE
                value: "1"
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: PET_MASTER_ADDR
                value: notebook-node-0-0.notebook
              - name: PET_MASTER_PORT
                value: "29500"
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/notebook/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              - name: RUN_NAME
                value: essai-été
              - name: OUT_DIR
                value: /out/$(RUN_NAME)
              image: registry.example.com/torch:2.9
              name: node
              ports:
              - containerPort: 29500
                protocol: TCP
              resources: {}
  suspend: false
status:
  restarts: 0
