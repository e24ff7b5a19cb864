package observe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/kafkaconn"
)

// Connection says how a Kafka trigger reaches its brokers. identity is its TriggerAuthentication's, and may be nil.
func Connection(params api.Params, identity *api.PodIdentity) (kafkaconn.Settings, error) {
	settings := kafkaconn.Settings{Brokers: kafkaconn.SplitBrokers(params.Text("bootstrapServers"))}
	if faults := params.Check("trigger"); len(faults) > 0 {
		return settings, faults
	}
	if params.Text("tls") == "enable" {
		if (params.Text("cert") == "") != (params.Text("key") == "") {
			return settings, require(params, "a client certificate", "cert", "key")
		}
		settings.TLS = kafkaconn.TLS{
			Enabled: true, CA: params.Text("ca"), Cert: params.Text("cert"), SkipVerify: params.Bool("unsafeSsl"),
			Key: kafkaconn.Secret(params.Text("key")), KeyPassword: kafkaconn.Secret(params.Text("keyPassword")),
		}
	}
	var err error
	settings.SASL, err = sasl(params, identity)
	return settings, err
}

var passwordMechanisms = map[string]kafkaconn.Mechanism{
	"plaintext": kafkaconn.Plain, "scram_sha256": kafkaconn.ScramSHA256, "scram_sha512": kafkaconn.ScramSHA512,
}

func sasl(params api.Params, identity *api.PodIdentity) (kafkaconn.SASL, error) {
	mode := params.Text("sasl")
	username, password := params.Text("username"), kafkaconn.Secret(params.Text("password"))
	switch {
	case mode == "none":
		return kafkaconn.SASL{}, nil
	case passwordMechanisms[mode] != "":
		return kafkaconn.SASL{Mechanism: passwordMechanisms[mode], Username: username, Password: password},
			require(params, "sasl "+mode, "username", "password")
	case mode == "aws_msk_iam", mode == "oauthbearer" && params.Text("saslTokenProvider") == "aws_msk_iam":
		return mskIAM(params, identity)
	case mode == "oauthbearer":
		extensions, err := pairs(params, "oauthExtensions")
		oauth := kafkaconn.OAuth{
			TokenURL: params.Text("oauthTokenEndpointUri"), ClientID: username, ClientSecret: password,
			Scopes: params.List("scopes"), Extensions: extensions,
		}
		return kafkaconn.SASL{Mechanism: kafkaconn.OAuthBearer, OAuth: oauth},
			cmp.Or(err, require(params, "sasl oauthbearer", "username", "password", "oauthTokenEndpointUri"))
	default:
		return kafkaconn.SASL{}, fmt.Errorf("sasl %s is not supported", mode)
	}
}

func mskIAM(params api.Params, identity *api.PodIdentity) (kafkaconn.SASL, error) {
	aws, err := AWS("aws_msk_iam", params, identity)
	if params.Text("tls") != "enable" {
		err = errors.New("aws_msk_iam needs tls: enable")
	}
	return kafkaconn.SASL{Mechanism: kafkaconn.AWSMSKIAM, AWS: aws}, err
}

// AWS says whose credentials a trigger uses, for the setting that its errors name. It lends the process's own identity
// only to a trigger that asks for it.
func AWS(setting string, params api.Params, identity *api.PodIdentity) (kafkaconn.AWS, error) {
	aws := kafkaconn.AWS{
		AccessKeyID:     cmp.Or(params.Text("awsAccessKeyID"), params.Text("awsAccessKeyId")),
		SecretAccessKey: kafkaconn.Secret(params.Text("awsSecretAccessKey")),
		SessionToken:    kafkaconn.Secret(params.Text("awsSessionToken")),
		RoleARN:         params.Text("awsRoleArn"),
		Region:          params.Text("awsRegion"),
	}
	switch {
	case aws.Region == "":
		return aws, fmt.Errorf("%s needs awsRegion", setting)
	case identity != nil && identity.Provider == "aws":
		aws.RoleARN = cmp.Or(identity.RoleARN, aws.RoleARN)
	case aws.RoleARN == "" && params.Text("identityOwner") != "operator" && (aws.AccessKeyID == "" || aws.SecretAccessKey == ""):
		return aws, fmt.Errorf("%s needs podIdentity, awsRoleArn, or awsAccessKeyID with awsSecretAccessKey", setting)
	}
	return aws, nil
}

// pairs reads a list of NAME=VALUE. Its error does not repeat the text, which may hold a credential.
func pairs(params api.Params, key string) (map[string]string, error) {
	values := map[string]string{}
	for _, item := range params.List(key) {
		name, value, ok := strings.Cut(item, "=")
		if !ok {
			return nil, fmt.Errorf("%s must be a list of NAME=VALUE, separated by commas", key)
		}
		values[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return values, nil
}
