package api

import "slices"

// The trigger types whose keys are known.
const (
	TriggerKafka       = "kafka"
	TriggerApacheKafka = "apache-kafka"
	TriggerCron        = "cron"
	TriggerPrometheus  = "prometheus"
	TriggerSQS         = "aws-sqs-queue"
	TriggerCPU         = "cpu"
	TriggerMemory      = "memory"
)

// Source is a set of places that a key is read from. Of several, the first listed here wins.
type Source uint8

const (
	// FromMetadata is the key itself in the trigger's metadata.
	FromMetadata Source = 1 << iota
	// FromEnv is the workload's variable that the metadata key with EnvSuffix names.
	FromEnv
	// FromAuth is a parameter of the TriggerAuthentication.
	FromAuth
)

// EnvSuffix turns a key into the one that names a variable holding its value.
const EnvSuffix = "FromEnv"

// ValueType is what a key's text must parse as.
type ValueType uint8

// The types of value.
const (
	Text ValueType = iota
	Integer
	Number
	Boolean
)

// Key is one setting of a trigger. KEDA silently ignores a key that is given anywhere but in From.
type Key struct {
	Name     string
	From     Source
	Type     ValueType
	Default  string
	Required bool
	OneOf    []string // The values allowed, if they are few.
	Secret   bool     // The value must never be printed.
}

// Keys lists what KEDA 2.20 reads for a type of trigger, or nil for a type that is not known. The result is
// shared and must not be changed.
func Keys(triggerType string) []Key { return keysByType[triggerType] }

// LookupKey finds one key of a type of trigger.
func LookupKey(triggerType, name string) (Key, bool) {
	for _, key := range Keys(triggerType) {
		if key.Name == name {
			return key, true
		}
	}
	return Key{}, false
}

// IsKafka reports whether the trigger measures a consumer group's lag.
func (t Trigger) IsKafka() bool { return t.Type == TriggerKafka || t.Type == TriggerApacheKafka }

// IsResource reports whether the HPA measures the trigger on the pods, without KEDA.
func (t Trigger) IsResource() bool { return t.Type == TriggerCPU || t.Type == TriggerMemory }

var keysByType = map[string][]Key{
	TriggerKafka:       slices.Concat(lagKeys, loginKeys, certificateKeys, awsKeys, saramaKeys),
	TriggerApacheKafka: slices.Concat(lagKeys, loginKeys, certificateKeys, awsKeys, kafkaGoKeys),
	TriggerCron:        cronKeys,
	TriggerPrometheus:  slices.Concat(prometheusKeys, loginKeys, certificateKeys, awsKeys),
	TriggerSQS:         slices.Concat(sqsKeys, awsKeys),
	TriggerCPU:         resourceKeys,
	TriggerMemory:      resourceKeys,
}

var lagKeys = []Key{
	{Name: "bootstrapServers", From: FromMetadata | FromEnv, Required: true},
	{Name: "consumerGroup", From: FromMetadata | FromEnv, Required: true},
	{Name: "topic", From: FromMetadata | FromEnv},
	{Name: "partitionLimitation", From: FromMetadata},
	{Name: "lagThreshold", From: FromMetadata, Type: Integer, Default: "10"},
	{Name: "activationLagThreshold", From: FromMetadata, Type: Integer, Default: "0"},
	{Name: "offsetResetPolicy", From: FromMetadata, Default: "latest", OneOf: []string{"latest", "earliest"}},
	{Name: "allowIdleConsumers", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "excludePersistentLag", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "scaleToZeroOnInvalidOffset", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "limitToPartitionsWithLag", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "ensureEvenDistributionOfPartitions", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "tls", From: FromMetadata | FromAuth, Default: "disable", OneOf: []string{"enable", "disable"}},
	{Name: "keyPassword", From: FromAuth, Secret: true},
	{Name: "awsRegion", From: FromMetadata},
}

var loginKeys = []Key{
	{Name: "username", From: FromAuth},
	{Name: "password", From: FromAuth, Secret: true},
}

var certificateKeys = []Key{
	{Name: "ca", From: FromAuth},
	{Name: "cert", From: FromAuth},
	{Name: "key", From: FromAuth, Secret: true},
}

// saramaKeys are read by the kafka trigger alone.
var saramaKeys = []Key{
	{Name: "version", From: FromMetadata, Default: "1.0.0"},
	{Name: "unsafeSsl", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "sasl", From: FromMetadata | FromAuth, Default: "none",
		OneOf: []string{"none", "plaintext", "scram_sha256", "scram_sha512", "oauthbearer", "gssapi"}},
	{Name: "saslTokenProvider", From: FromMetadata | FromAuth, Default: "bearer", OneOf: []string{"bearer", "aws_msk_iam"}},
	{Name: "oauthTokenEndpointUri", From: FromAuth},
	{Name: "scopes", From: FromAuth},
	{Name: "oauthExtensions", From: FromAuth},
	{Name: "keytab", From: FromAuth, Secret: true},
	{Name: "realm", From: FromAuth},
	{Name: "kerberosConfig", From: FromAuth},
	{Name: "kerberosServiceName", From: FromAuth},
	{Name: "kerberosDisableFAST", From: FromAuth, Type: Boolean, Default: "false"},
}

// kafkaGoKeys are read by the apache-kafka trigger alone.
var kafkaGoKeys = []Key{
	{Name: "sasl", From: FromMetadata | FromAuth, Default: "none",
		OneOf: []string{"none", "plaintext", "scram_sha256", "scram_sha512", "gssapi", "aws_msk_iam"}},
}

var awsKeys = []Key{
	{Name: "identityOwner", From: FromMetadata},
	{Name: "awsRoleArn", From: FromAuth},
	{Name: "awsAccessKeyID", From: FromMetadata | FromEnv | FromAuth, Secret: true},
	{Name: "awsAccessKeyId", From: FromAuth, Secret: true},
	{Name: "awsSecretAccessKey", From: FromEnv | FromAuth, Secret: true},
	{Name: "awsSessionToken", From: FromAuth, Secret: true},
}

var cronKeys = []Key{
	{Name: "timezone", From: FromMetadata, Required: true},
	{Name: "start", From: FromMetadata, Required: true},
	{Name: "end", From: FromMetadata, Required: true},
	{Name: "desiredReplicas", From: FromMetadata, Type: Integer, Required: true},
}

var prometheusKeys = []Key{
	{Name: "serverAddress", From: FromMetadata, Required: true},
	{Name: "query", From: FromMetadata, Required: true},
	{Name: "threshold", From: FromMetadata, Type: Number, Required: true},
	{Name: "activationThreshold", From: FromMetadata, Type: Number, Default: "0"},
	{Name: "ignoreNullValues", From: FromMetadata, Type: Boolean, Default: "true"},
	{Name: "namespace", From: FromMetadata},
	{Name: "queryParameters", From: FromMetadata},
	{Name: "customHeaders", From: FromMetadata},
	{Name: "unsafeSsl", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "timeout", From: FromMetadata},
	{Name: "awsRegion", From: FromMetadata | FromAuth},
	{Name: "cloud", From: FromMetadata},
	{Name: "azureManagedPrometheusResourceURL", From: FromMetadata},
	{Name: "credentials", From: FromEnv, Secret: true},
	{Name: "credentialsFromEnvFile", From: FromMetadata},
	{Name: "GoogleApplicationCredentials", From: FromAuth, Secret: true},
	{Name: "authModes", From: FromMetadata | FromAuth},
	{Name: "authMode", From: FromMetadata | FromAuth},
	{Name: "bearerToken", From: FromAuth, Secret: true},
	{Name: "token", From: FromAuth, Secret: true},
	{Name: "customAuthHeader", From: FromAuth},
	{Name: "customAuthValue", From: FromAuth, Secret: true},
	{Name: "apiKey", From: FromMetadata | FromAuth, Secret: true},
	{Name: "method", From: FromMetadata | FromAuth, Default: "header", OneOf: []string{"header", "query"}},
	{Name: "keyParamName", From: FromMetadata | FromAuth},
	{Name: "oauthTokenURI", From: FromAuth},
	{Name: "scopes", From: FromAuth},
	{Name: "scope", From: FromAuth},
	{Name: "clientID", From: FromAuth},
	{Name: "clientSecret", From: FromAuth, Secret: true},
	{Name: "endpointParams", From: FromAuth},
}

var sqsKeys = []Key{
	{Name: "queueURL", From: FromMetadata | FromEnv, Required: true},
	{Name: "awsRegion", From: FromMetadata | FromAuth, Required: true},
	{Name: "queueLength", From: FromMetadata, Type: Integer, Default: "5"},
	{Name: "activationQueueLength", From: FromMetadata, Type: Integer, Default: "0"},
	{Name: "scaleOnInFlight", From: FromMetadata, Type: Boolean, Default: "true"},
	{Name: "scaleOnDelayed", From: FromMetadata, Type: Boolean, Default: "false"},
	{Name: "awsEndpoint", From: FromMetadata},
}

var resourceKeys = []Key{
	{Name: "value", From: FromMetadata, Required: true},
	{Name: "containerName", From: FromMetadata},
}
