name: event-hubs
description: A burst takes the consumer from 0 to 5 replicas, one for each partition, and the cooldown back to 0.
manifests: [deploy.yaml]
topic: {partitions: 5}
load: {rate: "0:5s,150:20s,0:215s"}
consumer: {workTime: 100ms, commitInterval: 1s}
initial: {committed: false}
expect:
  - replicas: {to: 5s, max: 0}
  - replicas: {from: 55s, to: 65s, min: 5, max: 5}
  # The HPA's 300 s window outlasts the cooldown, so the way down is a single drop.
  - replicas: {from: 65s, to: 150s, min: 5}
  - zero: {by: 240s}
  - consumed: {min: 3000}
