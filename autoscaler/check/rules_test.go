package check_test

import "testing"

func TestKeys(t *testing.T) {
	tell(t, map[string]story{
		"sound":            {},
		"misspelled field": {spec: "maxReplicas: 6", want: want("error misspelled-key (line 6)", "maxReplicaCount 100")},
		"letter case":      {spec: "coolDownPeriod: 6", want: want("error misspelled-key", "cooldownPeriod 300")},
		"misplaced block":  {spec: "behavior: {}", want: want("error misplaced-key", "spec.advanced.horizontalPodAutoscalerConfig")},
		"beside metadata":  {trigger: `lagThreshold: "5"`, want: want("error misplaced-key", "lagThreshold 10")},
		"inside metadata":  {metadata: "metricType: Value", want: want("error misplaced-key", "the trigger itself")},
		"unknown":          {metadata: "direction: in", want: want("error unknown-key (line 13)")},
		"repeated":         {metadata: "topic: other", want: want("error repeated-key", "first on line 12")},
		"unquoted number":  {metadata: "lagThreshold: 50", want: want("error wrong-type", `lagThreshold: "50"`)},
		"old boolean":      {metadata: "tls: on", want: want("error wrong-type")},
		"quoted count":     {spec: `maxReplicaCount: "6"`, want: want("error wrong-type", "without quotes")},
		"period with unit": {spec: "cooldownPeriod: 5m", want: want("error wrong-type", "seconds")},
		"bad value":        {metadata: `tls: "true"`, want: want("error invalid-value", "enable, disable")},
		"min above max":    {spec: "minReplicaCount: 101", want: want("error invalid-value", "above maxReplicaCount")},
		"no group":         {replace: want("consumerGroup: billing", ""), want: want("error invalid-value", "consumerGroup is required")},
		"trigger type":     {replace: want("type: kafka", "type: Kafka"), want: want("error invalid-value", "type: kafka")},
		"kind":             {replace: want("ScaledObject", "Scaledobject"), want: want("error api-version", "kind: ScaledObject")},
		"api version":      {replace: want("v1alpha1", "v1"), want: want("error api-version")},
		"no separator":     {replace: want("---\n", ""), others: "apiVersion: v1\nkind: Service", want: want("error repeated-key", "---")},
		"annotation":       {annotations: `autoscaling.keda.sh/pause: "true"`, want: want("error misspelled-key", "keda.sh/paused")},
		"newer key":        {metadata: `limitToPartitionsWithLag: "true"`, version: "v2.12.1", want: want("error keda-version", "2.13", "false")},
		"new enough":       {metadata: `limitToPartitionsWithLag: "true"`, version: "2.13"},
		"newer field":      {spec: "initialCooldownPeriod: 5", version: "2.0", want: want("error keda-version", "2.14")},
		"placeholder":      {replace: want("invoices", "${TOPIC}"), want: want("error placeholder", "${TOPIC}")},
		"no placeholder":   {replace: want("billing", "$Default", "invoices", "exchange-me-todo")},
		"scheme":           {replace: want("kafka.data", "PLAINTEXT://kafka.data"), want: want("error address", "write kafka.data.svc:9092")},
		"no port":          {replace: want(":9092", ""), want: want("error address")},
		"bare host":        {replace: want("kafka.data.svc", "kafka"), want: want("warning address", "kafka.shop.svc")},
		"loopback":         {replace: want("kafka.data.svc", "127.0.0.1"), want: want("warning address", "own pod")},
		"scaled job":       {replace: want("ScaledObject", "ScaledJob", "scaleTargetRef", "jobTargetRef"), metadata: `lagThreshhold: "5"`, want: want("error misspelled-key", "lagThreshold")},
	})
}

func TestSettingsWithoutEffect(t *testing.T) {
	const cpu = `    - {type: cpu, metadata: {type: Utilization, value: "60"}}` + "\n    - type: kafka"
	const cron = `    - {type: cron, metadata: {timezone: UTC, start: 0 9 * * *, end: 0 17 * * *, desiredReplicas: "5"}}`
	const window = "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}"
	tell(t, map[string]story{
		"activation":  {spec: "minReplicaCount: 1", metadata: `activationLagThreshold: "5"`, want: want("warning no-effect", "activationLagThreshold")},
		"idle":        {spec: "minReplicaCount: 3\nidleReplicaCount: 1", want: want("warning no-effect", "Only 0 works")},
		"idle sleep":  {spec: "minReplicaCount: 3\nidleReplicaCount: 0\ncooldownPeriod: 9"},
		"unsafeSsl":   {metadata: `unsafeSsl: "true"`, want: want("warning no-effect", "no TLS")},
		"paused":      {annotations: `autoscaling.keda.sh/paused-replicas: "2"`, want: want("warning paused")},
		"rate policy": {metadata: `lagThreshold: "5"`, replace: want("keda.sh", "lagrig.io"), want: want("note no-effect", "Policy rate", "lagThreshold")},
		"rate, floor": {spec: window, replace: want("keda.sh", "lagrig.io", "    - type: kafka", cron+"\n    - type: kafka"), spared: "no-effect"},
		"rate, alone": {spec: window, replace: want("keda.sh", "lagrig.io"), want: want("note no-effect", "stabilizationWindowSeconds")},
		"rate as lag": {spec: "minReplicaCount: 1\ncooldownPeriod: 9", replace: want("keda.sh", "lagrig.io", "type: kafka", "type: pulsar"), want: want("warning no-effect", "cooldownPeriod")},
		"all topics":  {spec: "minReplicaCount: 1\nmaxReplicaCount: 6", partitions: 6, replace: want("type: kafka", "type: apache-kafka", "topic: invoices", "")},
		"never zero":  {annotations: `autoscaling.keda.sh/force-activation: "true"`, want: want("warning never-zero")},
		"never wake":  {replace: want("type: kafka", "type: apache-kafka", "topic: invoices", ""), want: want("error never-wakes")},
		"old cpu":     {replace: want("    - type: kafka", cpu), want: want("error keda-version", "metricType")},
		"cpu then":    {replace: want("    - type: kafka", cpu), version: "2.17"},
	})
}

func TestReferences(t *testing.T) {
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 9, requests.cpu: 1}}}"
	worker, full := deployment("", ""), login("sasl", "scram_sha512", "tls", "enable", "username", "u", "password", "p")
	tell(t, map[string]story{
		"all absent":      {trigger: useLogin, metadata: "sasl: plaintext", replace: want("topic: invoices", "topicFromEnv: TOPIC")},
		"all present":     {trigger: useLogin, others: worker + full},
		"misspelled":      {others: worker, replace: want("{name: worker}", "{name: wroker}"), want: want("error unresolved-reference", "name: worker")},
		"other namespace": {others: worker, replace: want("worker, namespace: shop", "worker, namespace: lab"), want: want("error unresolved-reference", "lab")},
		"other kind":      {others: worker, replace: want("Deployment", "StatefulSet"), want: want("error unresolved-reference", "kind: StatefulSet")},
		"daemon set":      {replace: want("{name: worker}", "{name: worker, kind: DaemonSet}"), want: want("error unscalable-target")},
		"custom resource": {replace: want("{name: worker}", "{name: worker, kind: Rollout, apiVersion: argoproj.io/v1alpha1}")},
		"second scaler":   {others: "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: old, namespace: shop}, spec: {scaleTargetRef: {name: worker}}}", want: want("error shared-target", "old")},
		"cluster-wide":    {trigger: useLogin, others: full, replace: want("kind: TriggerAuth", "kind: ClusterTriggerAuth"), want: want("error unresolved-reference", "kind: ClusterTriggerAuthentication")},
		"secret key":      {trigger: useLogin, others: full, replace: want("key: password", "key: pasword"), want: want("error unresolved-reference", `"password"`)},
		"not base64":      {trigger: useLogin, others: full, replace: want("stringData", "data"), want: want("error invalid-value", "base64")},
		"variable":        {others: worker, replace: want("topic: invoices", "", "consumerGroup:", "consumerGroupFromEnv:"), want: want("error unresolved-reference", "billing")},
		"no password":     {metadata: "sasl: scram_sha512", want: want("error authentication", "username and password")},
		"no mechanism":    {trigger: useLogin, others: login("username", "u", "password", "p"), want: want("warning no-effect", "no SASL")},
		"given twice":     {trigger: useLogin, metadata: "tls: enable", others: full, want: want("warning authentication", "the one here")},
		"refused twice":   {trigger: useLogin, metadata: "tls: enable", others: full, replace: want("type: kafka", "type: apache-kafka"), want: want("error authentication", "given both", "cannot build")},
		"event hubs":      {replace: want("kafka.data.svc", "hub.servicebus.windows.net"), want: want("error authentication", "$ConnectionString")},
		"quota":           {others: deployment("", "resources: {requests: {cpu: 250m}}") + quota, want: want("warning max-above-quota", "only 4", "requests.cpu")},
		"within quota":    {others: deployment("", "resources: {requests: {cpu: 100m}}") + quota},
		"strimzi topic":   {others: "{apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaTopic, metadata: {name: invoices}, spec: {partitions: 3}}", want: want("warning max-above-partitions", "3 partitions")},
	})
}

func TestAgreementWithTheApplication(t *testing.T) {
	const subscription = "{apiVersion: dapr.io/v2alpha1, kind: Subscription, metadata: {name: s}, spec: {pubsubname: bus, topic: refunds}}"
	const group = "{name: consumerGroup, value: billing}, "
	app := deployment("dapr.io/app-id: billing", "")
	tell(t, map[string]story{
		"same":         {others: deployment("", "env: [{name: KAFKA_GROUP_ID, value: billing}, {name: TOPICS, value: 'a,invoices'}]")},
		"group":        {others: deployment("", "env: [{name: KAFKA_GROUP_ID, value: bills}]"), want: want("error workload-mismatch", `"billing"`, `"bills"`)},
		"topic":        {others: deployment("", "env: [{name: Kafka__Topic, value: bills}]"), want: want("error workload-mismatch", `"invoices"`)},
		"output topic": {others: deployment("", "env: [{name: OUTPUT_TOPIC, value: bills}]")},
		"credentials":  {others: deployment("", "env: [{name: TOPIC_PASSWORD, value: p}, {name: GRID_TOPIC_KEY, value: k}, {name: TOPIC_BUS, value: 'amqp://u:p@bus'}]")},
		"dapr app id":  {others: app + component("{name: brokers, value: 'kafka.data:9093'}")},
		"dapr target":  {others: app, replace: want("{name: worker}", "{name: billing}"), want: want("error unresolved-reference", "app id")},
		"not dapr":     {others: deployment("", "") + component("{name: consumerGroup, value: other}")},
		"dapr per pod": {others: app + component("{name: consumerID, value: '{podName}'}"), want: want("error dapr-mismatch", "every pod")},
		"dapr brokers": {others: component(group + "{name: brokers, value: 'other.data:9092'}"), want: want("warning dapr-mismatch", "other.data")},
		"dapr start":   {others: component(group + "{name: initialOffset, value: oldest}"), want: want("warning dapr-mismatch", "earliest")},
		"dapr topic":   {others: component(group) + subscription, want: want("error dapr-mismatch", "refunds")},
	})
}

// TestSituations has what manifests alone can show of the troubles that users report. Package explain has the rest.
func TestSituations(t *testing.T) {
	const (
		even     = `ensureEvenDistributionOfPartitions: "true"`
		noWindow = "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}}"
		outage   = "minReplicaCount: 1\nmaxReplicaCount: 2\nfallback: {failureThreshold: 3, replicas: 1}"
		second   = "    - {type: kafka, metadata: {bootstrapServers: 'k.data:9092', consumerGroup: billing, topic: refunds}}\n    - type: kafka"
	)
	tell(t, map[string]story{
		"1 deleted records":     {metadata: "offsetResetPolicy: earliest", want: want("note never-zero", "deleted records", "2.21")},
		"2 no commit":           {want: want("note never-zero", "lag 1", "commit an offset on every partition")},
		"3 markers":             {metadata: `excludePersistentLag: "true"`, want: want("note never-zero", "transaction marker")},
		"4 one message":         {metadata: `activationLagThreshold: "1"`, want: want("warning activation-threshold", "1 record can wait without limit", `"0"`)},
		"5 deadlock":            {metadata: `scaleToZeroOnInvalidOffset: "true"`, want: want("warning never-wakes", "deadlock")},
		"6 out of reach":        {spec: "maxReplicaCount: 3", partitions: 1, want: want("warning max-above-partitions", "3 is out of reach", "no partition")},
		"7 stranded":            {spec: "maxReplicaCount: 24", partitions: 24, want: want("warning stranded-replicas", "2 pods", "22 of 24", "allowIdleConsumers")},
		"7 cured":               {spec: "maxReplicaCount: 24", metadata: `allowIdleConsumers: "true"`, partitions: 24},
		"8 one too many":        {spec: "maxReplicaCount: 10", partitions: 5, want: want("warning max-above-partitions", "idle pod", "rebalance", "maxReplicaCount to 5")},
		"8 cured":               {spec: "maxReplicaCount: 5", partitions: 5},
		"9 cooldown":            {spec: "minReplicaCount: 1\ncooldownPeriod: 30", want: want("warning no-effect", "300 s", "scaleDown.stabilizationWindowSeconds")},
		"9 threshold":           {spec: "maxReplicaCount: 5", want: want("note low-threshold", "lag of 41")},
		"12 counts on offer":    {metadata: even, partitions: 24, want: want("note even-distribution", "1, 2, 3, 4, 6, 8, 12, 24")},
		"12 prime":              {metadata: even, partitions: 7, want: want("warning even-distribution", "prime")},
		"12 bound":              {spec: "maxReplicaCount: 10", metadata: even, partitions: 24, want: want("warning even-distribution", "10, is not a divisor")},
		"13 largest wins":       {replace: want("    - type: kafka", second), want: want("note several-triggers", "not summed")},
		"13 comma":              {replace: want("invoices", "a,b"), want: want("error invalid-value", "comma", "apache-kafka")},
		"13 list":               {replace: want("invoices", "a,b", "type: kafka", "type: apache-kafka")},
		"14 flapping":           {spec: noWindow, want: want("warning scale-in", "rebalances", "lengthen the window")},
		"16 long work":          {others: deployment("", "lifecycle: {preStop: {exec: {command: [sh, -c, sleep 30]}}}"), want: want("note scale-in", "grace period", "ScaledJob")},
		"17 fallback":           {spec: outage, want: want("warning fallback", "remove pods", "currentReplicasIfHigher")},
		"17 old KEDA":           {spec: outage, version: "2.9", want: want("warning keda-version", "lag 0")},
		"18 misplaced":          {spec: "#", metadata: `maxReplicaCount: "20"`, want: want("error misplaced-key (line 13)", "maxReplicaCount 100", "move it to spec")},
		"18 misspelled":         {metadata: `lagTreshold: "1000"`, want: want("error misspelled-key", "lagThreshold 10 (the default), not 1000")},
		"19 dapr group":         {others: component("{name: consumerGroup, value: billings}"), want: want("error dapr-mismatch", `"billing"`, `"billings"`)},
		"20 mechanism":          {metadata: "saslMechanism: PLAIN", want: want("error misspelled-key", "sasl none", "plaintext for PLAIN")},
		"20 protocol":           {metadata: "securityProtocol: SASL_SSL", want: want("error misspelled-key", "tls disable", "enable for")},
		"20 password":           {metadata: "saslPassword: p", want: want("error misplaced-key", "parameter password")},
		"20 parameter":          {trigger: useLogin, others: login("saslUsername", "u"), want: want("error misspelled-key", "no SASL and no TLS", "username")},
		"20 mode of KEDA 1":     {trigger: useLogin, others: login("authMode", "sasl_plaintext"), want: want("error misspelled-key", "sasl: plaintext and tls: enable")},
		"20 mode of a tutorial": {trigger: useLogin, others: login("authMode", "sasl_plain", "username", "u", "password", "p"), replace: want("keda.sh", "keda.k8s.io"), want: want("warning legacy-api", "PLAIN over TLS")},
	})
}
