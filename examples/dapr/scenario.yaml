name: dapr
description: Orders arrive as CloudEvents at an application behind a Dapr sidecar, which goes from 0 to 10 replicas and back.
env: kind

topic: {partitions: 10}
load:
  rate: "0:5s,20:50s,0:115s"
  template: '{"id": {{seq}}}'
  cloudEvents: true

manifests: [deploy.yaml, component.yaml]
app:
  image: checkout:dev
  daprd: daprio/daprd:1.14.0
  env: {OUTPUT_TOPIC: $output}
  replace:
    kafka.production.svc:9092: $brokers
    new-orders: $topic
    order-processors: $group
  output: {topic: receipts, id: data.id}
# What the simulator plays in the application's place.
consumer: {workTime: 250ms, commitInterval: 1s, rebalance: eager}

expect:
  - replicas: {to: 5s, max: 0}
  - reaches: {replicas: 10, by: 75s}
  - zero: {by: 170s}
  - consumed: {min: 1000}
  - lost: {max: 0}
