name: sqs
description: At a queue length of 2, three messages give 2 replicas. The poll wakes one, and a sync adds the other.
env: sim
manifests: [deploy.yaml]
# There is no topic: the load goes to the trigger's queue.
load: {rate: "0:10s,3:1s,0:99s"}
consumer: {workTime: 20s}
expect:
  - replicas: {to: 10s, max: 0}
  - replicas: {from: 35s, to: 70s, min: 2, max: 2}
  - zero: {by: 100s}
  - consumed: {min: 3}
  - waitMaxSeconds: {max: 50}
