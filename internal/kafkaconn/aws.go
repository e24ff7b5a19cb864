package kafkaconn

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/twmb/franz-go/pkg/sasl"
	mskiam "github.com/twmb/franz-go/pkg/sasl/aws"
)

// AWS says whose credentials sign in to MSK. The zero value uses the AWS SDK's default chain: the environment,
// shared files, web identity, then the container's or the instance's role. The signature's region comes from the
// broker's host name, or else from AWS_REGION.
type AWS struct {
	// AccessKeyID, SecretAccessKey and SessionToken replace the default chain.
	AccessKeyID     string
	SecretAccessKey Secret
	SessionToken    Secret
	// Profile names a profile of the shared files.
	Profile string
	// RoleARN is a role to assume with those credentials, through STS in Region.
	RoleARN         string
	RoleSessionName string
	ExternalID      string
	Region          string
}

func (a AWS) mechanism() (sasl.Mechanism, error) {
	provider, err := a.Credentials()
	if err != nil {
		return nil, err
	}
	return mskiam.ManagedStreamingIAM(func(ctx context.Context) (mskiam.Auth, error) {
		found, err := provider.Retrieve(ctx)
		if err != nil {
			return mskiam.Auth{}, fmt.Errorf("get AWS credentials: %w", err)
		}
		return mskiam.Auth{AccessKey: found.AccessKeyID, SecretKey: found.SecretAccessKey, SessionToken: found.SessionToken, UserAgent: "lagrig"}, nil
	}), nil
}

// Credentials returns their provider, which fetches them when they are first needed.
func (a AWS) Credentials() (aws.CredentialsProvider, error) {
	opts := []func(*config.LoadOptions) error{
		config.WithSharedConfigProfile(a.Profile), config.WithRegion(a.Region), config.WithDefaultRegion("aws-global"),
	}
	if a.AccessKeyID != "" {
		static := credentials.NewStaticCredentialsProvider(a.AccessKeyID, string(a.SecretAccessKey), string(a.SessionToken))
		opts = append(opts, config.WithCredentialsProvider(static))
	}
	loaded, err := config.LoadDefaultConfig(context.Background(), opts...)
	if err != nil || a.RoleARN == "" {
		return loaded.Credentials, err
	}
	return aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(loaded), a.RoleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(a.RoleSessionName, "lagrig")
		if a.ExternalID != "" {
			o.ExternalID = &a.ExternalID
		}
	})), nil
}
