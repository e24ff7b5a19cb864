description: A total of 20 over a target of 5 gives 4 replicas, and stays there.
manifests: [average-value-object.yaml]
triggers:
  prometheus: {value: "20:1m"}
# The trigger's figure is given above, so the topic stays idle.
topic: {partitions: 1}
load: {rate: "0:1m"}
consumer: {workTime: 10ms}
initial: {replicas: 3}
expect:
  - replicas: {from: 20s, min: 4, max: 4}
