name: sqs
description: At a queue length of 2, three messages give 2 replicas. The poll wakes one, and a sync adds the other.
manifests: [deploy.yaml]
# The messages that wait or are in flight.
triggers:
  aws-sqs-queue: {value: "0:10s,3:40s,0:50s"}
# The trigger's figure is given above, so the topic stays idle.
topic: {partitions: 1}
load: {rate: "0:100s"}
consumer: {workTime: 20s}
expect:
  - replicas: {to: 10s, max: 0}
  - replicas: {from: 35s, to: 70s, min: 2, max: 2}
  - zero: {by: 90s}
