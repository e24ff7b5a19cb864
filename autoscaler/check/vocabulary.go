package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/suggest"
)

// triggerTypes are the scalers of KEDA 2.20.
var triggerTypes = strings.Fields(`kafka apache-kafka activemq arangodb artemis-queue aws-cloudwatch aws-dynamodb
	aws-dynamodb-streams aws-kinesis-stream aws-sqs-queue azure-app-insights azure-blob azure-data-explorer
	azure-eventhub azure-log-analytics azure-monitor azure-pipelines azure-queue azure-servicebus beanstalkd cassandra
	couchdb cpu cron datadog dynatrace elastic-forecast elasticsearch etcd external external-mock external-push
	forgejo-runner gcp-cloudtasks gcp-pubsub gcp-stackdriver gcp-storage github-runner graphite huawei-cloudeye ibmmq
	influxdb kubernetes-resource kubernetes-workload liiklus loki memory metrics-api mongodb mssql mysql nats-jetstream
	new-relic nsq opensearch openstack-metric openstack-swift postgresql predictkube prometheus pulsar rabbitmq redis
	redis-cluster redis-cluster-streams redis-sentinel redis-sentinel-streams redis-streams selenium-grid
	solace-direct-messaging solace-event-queue solarwinds solr splunk splunk-observability sumologic temporal`)

const (
	hpaPath      = "spec.advanced.horizontalPodAutoscalerConfig"
	behaviorPath = hpaPath + ".behavior"
	inTrigger    = "the trigger itself, beside its type"
)

// home is where a key of a ScaledObject belongs, and what holds while it is not there.
type home struct{ parent, otherwise string }

var homes = map[string]home{
	"scaleTargetRef":                {"spec", ""},
	"triggers":                      {"spec", ""},
	"advanced":                      {"spec", ""},
	"fallback":                      {"spec", "none"},
	"pollingInterval":               {"spec", "30"},
	"cooldownPeriod":                {"spec", "300"},
	"initialCooldownPeriod":         {"spec", "0"},
	"idleReplicaCount":              {"spec", "none"},
	"minReplicaCount":               {"spec", "0"},
	"maxReplicaCount":               {"spec", "100"},
	"envSourceContainerName":        {"spec.scaleTargetRef", "the first container"},
	"failureThreshold":              {"spec.fallback", ""},
	"restoreToOriginalReplicaCount": {"spec.advanced", "false"},
	"horizontalPodAutoscalerConfig": {"spec.advanced", "as the HPA has it"},
	"scalingModifiers":              {"spec.advanced", "none"},
	"behavior":                      {hpaPath, "as the HPA has it"},
	"scaleUp":                       {behaviorPath, "as the HPA has it"},
	"scaleDown":                     {behaviorPath, "as the HPA has it"},
	"stabilizationWindowSeconds":    {behaviorPath + ".scaleDown or scaleUp", "300 down and 0 up"},
	"authenticationRef":             {inTrigger, "none"},
	"metricType":                    {inTrigger, "AverageValue"},
	"useCachedMetrics":              {inTrigger, "false"},
}

var homeKeys = slices.Sorted(maps.Keys(homes))

// synonyms are the names that other clients, the HPA and KEDA 1 have for KEDA's keys.
var synonyms = invert(map[string]string{
	"bootstrapServers":       "brokers broker brokerList bootstrap servers kafkaBrokers kafkaBootstrapServers",
	"consumerGroup":          "group groupId consumerGroupId consumerId groupName consumerGroupName",
	"topic":                  "topics topicName topicNames",
	"lagThreshold":           "threshold lag maxLag targetLag targetValue",
	"offsetResetPolicy":      "consumerOffset autoOffsetReset offsetReset initialOffset offset",
	"activationLagThreshold": "activationThreshold",
	"sasl":                   "authMode authType saslMechanism saslMechanisms saslType mechanism",
	"tls":                    "securityProtocol ssl enableTls tlsEnabled useTls sslEnabled",
	"username":               "saslUsername saslUser saslPlainUsername user",
	"password":               "saslPassword saslPlainPassword saslJaasConfig",
	"ca":                     "caCert caCrt sslCaLocation tlsCa",
	"cert":                   "clientCert tlsCert tlsCrt",
	"key":                    "clientKey tlsKey",
	"unsafeSsl":              "skipVerify insecureSkipVerify",
	"minReplicaCount":        "minReplicas",
	"maxReplicaCount":        "maxReplicas",
	"authenticationRef":      "authRef triggerAuthenticationRef triggerAuthentication",
	"name":                   "deploymentName",
})

// translations say how to write a value whose key had another client's name.
var translations = map[string]string{
	"sasl": "plaintext for PLAIN, scram_sha256, scram_sha512, oauthbearer or gssapi",
	"tls":  "enable for SSL and SASL_SSL",
}

func invert(names map[string]string) map[string]string {
	inverted := map[string]string{}
	for key, others := range names {
		for other := range strings.FieldsSeq(others) {
			inverted[suggest.Fold(other)] = key
		}
	}
	return inverted
}

// The minor releases of KEDA 2 that first had a field, by its path, or a key of a Kafka trigger.
var (
	fieldSince = map[string]int{
		"spec.idleReplicaCount":                  4,
		"spec.fallback":                          4,
		"spec.fallback.behavior":                 17,
		"spec.initialCooldownPeriod":             14,
		"spec.advanced.scalingModifiers":         12,
		hpaPath + ".name":                        8,
		kedaAnnotationsPath + "paused-replicas":  7,
		kedaAnnotationsPath + "paused":           12,
		kedaAnnotationsPath + "paused-scale-in":  18,
		kedaAnnotationsPath + "paused-scale-out": 18,
		kedaAnnotationsPath + "force-activation": 18,
		"spec.azureKeyVault":                     7,
		"spec.configMapTargetRef":                13,
		"spec.awsSecretManager":                  13,
		"spec.gcpSecretManager":                  13,
		"spec.boundServiceAccountToken":          17,
		"spec.filePath":                          19,
		"spec.oauth2":                            20,
	}
	triggerFieldSince = map[string]int{"metricType": 7, "useCachedMetrics": 9}
	kafkaKeySince     = map[string]int{
		"allowIdleConsumers": 3, "version": 4, "scaleToZeroOnInvalidOffset": 7, "activationLagThreshold": 8,
		"excludePersistentLag": 9, "partitionLimitation": 9, "sasl": 10, "tls": 10, "unsafeSsl": 12,
		"limitToPartitionsWithLag": 13, "saslTokenProvider": 14, "ensureEvenDistributionOfPartitions": 18,
		"fullMetadata": 21,
	}
)

const (
	kedaAnnotationPrefix = "autoscaling.keda.sh/"
	kedaAnnotationsPath  = "metadata.annotations." + kedaAnnotationPrefix
)
