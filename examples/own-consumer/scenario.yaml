name: invoicer
description: A batch of orders arrives at an application of your own, at zero replicas.
env: kind

topic: {partitions: 6}
load:
  rate: "0:2s,500:12s,0:86s"
  template: '{"id": {{seq}}, "items": {{int:1..5}}}'

manifests: [deploy.yaml]
app:
  image: invoicer:dev
  env:
    KAFKA_BROKERS: $brokers
    KAFKA_GROUP: $group
    ORDERS_TOPIC: $topic
    INVOICES_TOPIC: $output
  output: {topic: invoices, id: id}

expect:
  - reaches: {replicas: 6, by: 50s}
  - drained: {by: 95s}
  - lost: {max: 0}
