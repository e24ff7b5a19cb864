name: dapr-mismatched
description: This one fails. KEDA watches a group that never commits, and holds 2 replicas whatever the load.
env: kind

topic: {partitions: 10}
load:
  rate: "0:5s,20:50s,0:115s"
  template: '{"id": {{seq}}}'
  cloudEvents: true

manifests: [deploy.yaml, component-mismatched.yaml]
app:
  image: checkout:dev
  daprd: daprio/daprd:1.14.0
  env: {OUTPUT_TOPIC: $output}
  replace:
    kafka.production.svc:9092: $brokers
    new-orders: $topic
    order-handlers: $group
  output: {topic: receipts, id: data.id}
# What the simulator plays in the application's place.
consumer: {workTime: 250ms, commitInterval: 1s, rebalance: eager, group: order-handlers}

expect:
  - replicas: {to: 5s, max: 0}
  - reaches: {replicas: 10, by: 75s}
  - zero: {by: 170s}
  - consumed: {min: 1000}
  - lost: {max: 0}
