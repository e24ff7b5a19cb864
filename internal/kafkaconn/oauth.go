package kafkaconn

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// tokenTimeout keeps a silent token endpoint from hanging a connection.
const tokenTimeout = 5 * time.Second

// OAuth gets an OAUTHBEARER token by the client credentials grant, or holds one ready made.
type OAuth struct {
	TokenURL     string
	ClientID     string
	ClientSecret Secret
	Scopes       []string
	// Token is used as it is, in place of the four fields above.
	Token Secret
	// Extensions go to the broker with the token, such as Confluent Cloud's logicalCluster.
	Extensions map[string]string
}

func (o OAuth) mechanism() (sasl.Mechanism, error) {
	if o.Token != "" {
		return oauth.Auth{Token: string(o.Token), Extensions: o.Extensions}.AsMechanism(), nil
	}
	if o.TokenURL == "" || o.ClientID == "" {
		return nil, errors.New("needs a token, or a token endpoint with a client ID and secret")
	}
	grant := clientcredentials.Config{TokenURL: o.TokenURL, ClientID: o.ClientID, ClientSecret: string(o.ClientSecret), Scopes: o.Scopes}
	// The source outlives any one connection: it keeps its token until shortly before that expires.
	tokens := grant.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: tokenTimeout}))
	return oauth.Oauth(func(context.Context) (oauth.Auth, error) {
		token, err := tokens.Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			// The body is left out, since an endpoint may echo the request, secret and all.
			return oauth.Auth{}, fmt.Errorf("the OAuth token endpoint refused client %q: %s %s", o.ClientID, refusal.Response.Status, refusal.ErrorCode)
		} else if err != nil {
			return oauth.Auth{}, fmt.Errorf("get an OAuth token: %w", err)
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: o.Extensions}, nil
	}), nil
}
