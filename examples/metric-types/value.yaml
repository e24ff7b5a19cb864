description: Three replicas at 20 over a target of 5 ask for 12. One sync at most doubles the count, so 6 come first.
manifests: [value-object.yaml]
triggers:
  prometheus: {value: "20:1m"}
# The trigger's figure is given above, so the topic stays idle.
topic: {partitions: 1}
load: {rate: "0:1m"}
consumer: {workTime: 10ms}
initial: {replicas: 3}
expect:
  - replicas: {to: 15s, max: 6}
  - replicas: {from: 35s, min: 12, max: 12}
