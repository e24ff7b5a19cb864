package observe

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

const (
	prometheusTimeout = 3 * time.Second // KEDA's default.
	// maxAnswer is far more than the one sample that a query may return.
	maxAnswer = 1 << 20
)

// Prometheus reads one prometheus trigger.
type Prometheus struct {
	client     *http.Client
	request    *http.Request
	ignoreNull bool
}

// NewPrometheus prepares a trigger's query without contacting its server.
func NewPrometheus(params api.Params) (*Prometheus, error) {
	request, err := prometheusRequest(params)
	if err != nil {
		return nil, err
	}
	timeout, err := parseTimeout(params.Text("timeout"))
	if err != nil {
		return nil, err
	}
	config := &tls.Config{InsecureSkipVerify: params.Bool("unsafeSsl")} //nolint:gosec // The user's own setting.
	if err := authenticate(params, request, config); err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = config
	client := &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: stayOnHost}
	return &Prometheus{client, request, params.Bool("ignoreNullValues")}, nil
}

// stayOnHost keeps custom authentication headers from following a redirect to another server.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host || len(via) >= 10 {
		return http.ErrUseLastResponse
	}
	return nil
}

func prometheusRequest(params api.Params) (*http.Request, error) {
	request, err := http.NewRequest(http.MethodGet, params.Text("serverAddress"), nil) //nolint:noctx // Read adds one.
	if err != nil || request.URL.Host == "" {
		return nil, errors.New("serverAddress must be a URL such as http://prometheus:9090")
	}
	extra, extraErr := pairs(params, "queryParameters")
	headers, headersErr := pairs(params, "customHeaders")
	query := url.Values{"query": {params.Text("query")}}
	if namespace := params.Text("namespace"); namespace != "" {
		query.Set("namespace", namespace)
	}
	for name, value := range extra {
		query.Add(name, value)
	}
	for name, value := range headers {
		request.Header.Add(name, value)
	}
	request.URL.Path = strings.TrimSuffix(request.URL.Path, "/") + "/api/v1/query"
	request.URL.RawQuery = query.Encode()
	return request, cmp.Or(extraErr, headersErr)
}

func parseTimeout(text string) (time.Duration, error) {
	if _, err := strconv.Atoi(text); err == nil {
		text += "ms"
	}
	timeout, err := time.ParseDuration(cmp.Or(text, "0"))
	if err != nil || timeout < 0 {
		return 0, fmt.Errorf("timeout must be milliseconds or a duration such as 5s, not %q", text)
	}
	return cmp.Or(timeout, prometheusTimeout), nil
}

func authenticate(params api.Params, request *http.Request, config *tls.Config) error {
	if ca := params.Text("ca"); ca != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(ca)) {
			return errors.New("the parameter ca holds no PEM certificate")
		}
	}
	for _, mode := range append(params.List("authModes"), params.List("authMode")...) {
		var err error
		switch mode {
		case "bearer":
			token := params.Text("token")
			if token == "" {
				token, err = params.Text("bearerToken"), require(params, "authModes bearer", "bearerToken")
			}
			request.Header.Set("Authorization", "Bearer "+token)
		case "basic":
			err = require(params, "authModes basic", "username")
			request.SetBasicAuth(params.Text("username"), params.Text("password"))
		case "custom":
			err = require(params, "authModes custom", "customAuthHeader", "customAuthValue")
			request.Header.Set(params.Text("customAuthHeader"), params.Text("customAuthValue"))
		case "tls":
			pair, pairErr := tls.X509KeyPair([]byte(params.Text("cert")), []byte(params.Text("key")))
			config.Certificates, err = []tls.Certificate{pair}, cmp.Or(require(params, "authModes tls", "cert", "key"), pairErr)
		default:
			err = errors.New("authModes may hold only bearer, basic, custom and tls")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Close drops idle connections.
func (p *Prometheus) Close() { p.client.CloseIdleConnections() }

// Read makes one instant query.
func (p *Prometheus) Read(ctx context.Context) decide.Reading {
	value, err := p.query(ctx)
	switch {
	case err != nil:
		return decide.Reading{Err: fmt.Errorf("querying %s: %w", p.request.URL.Host, err)}
	case !math.IsNaN(value) && !math.IsInf(value, 0):
		return decide.Reading{Value: value}
	case p.ignoreNull:
		return decide.Reading{}
	default:
		return decide.Reading{Err: errors.New("the query gives no finite value, and ignoreNullValues is false")}
	}
}

// query returns NaN for an empty result.
func (p *Prometheus) query(ctx context.Context) (float64, error) {
	response, err := p.client.Do(p.request.Clone(ctx))
	if err != nil {
		return 0, errors.Unwrap(err) // Without the URL, whose parameters may hold a credential.
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return 0, fmt.Errorf("the server answered with status %d", response.StatusCode)
	}
	var answer struct {
		Status string
		Data   struct {
			Result []struct{ Value []json.RawMessage }
		}
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer) != nil || answer.Status != "success" {
		return 0, errors.New("the answer is not an instant vector of at most 1 MiB")
	}
	switch series := answer.Data.Result; {
	case len(series) > 1:
		return 0, fmt.Errorf("the query gives %d series, where one is needed", len(series))
	case len(series) == 0 || len(series[0].Value) < 2:
		return math.NaN(), nil
	default:
		value, err := strconv.ParseFloat(strings.Trim(string(series[0].Value[1]), `"`), 64)
		return value, errors.Unwrap(err)
	}
}
