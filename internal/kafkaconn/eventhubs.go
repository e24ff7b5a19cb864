package kafkaconn

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// eventHubsRequestBytes is just under the 1,046,528 bytes beyond which Event Hubs drops the connection.
const eventHubsRequestBytes = 1_040_000

func isEventHubs(broker string) bool {
	return strings.Contains(strings.ToLower(broker), ".servicebus.")
}

func isConnectionString(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "endpoint=") || strings.Contains(text, "sharedaccess")
}

// setEventHubs sets the properties that Azure documents for a connection string:
// Endpoint=sb://NAMESPACE.servicebus.windows.net/;SharedAccessKeyName=...;SharedAccessKey=...[;EntityPath=HUB].
func (p *Properties) setEventHubs(connection, source string) error {
	fields := map[string]string{}
	for field := range strings.SplitSeq(connection, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(field), "=")
		fields[strings.ToLower(name)] = value
	}
	endpoint, err := url.Parse(fields["endpoint"])
	if err != nil || endpoint.Hostname() == "" || fields["sharedaccesskey"]+fields["sharedaccesssignature"] == "" {
		return fmt.Errorf("%s: an Event Hubs connection string needs Endpoint=sb://HOST/ and a SharedAccessKey; in a shell, put quotes around it", source)
	}
	protocol, port := "SASL_SSL", "9093"
	if strings.EqualFold(fields["usedevelopmentemulator"], "true") {
		protocol, port = "SASL_PLAINTEXT", "9092"
	}
	p.set("bootstrap.servers", net.JoinHostPort(endpoint.Hostname(), cmp.Or(endpoint.Port(), port)), source)
	p.set("security.protocol", protocol, source)
	p.set("sasl.mechanism", string(Plain), source)
	p.set("sasl.username", "$ConnectionString", source)
	p.set("sasl.password", connection, source)
	p.hub = fields["entitypath"]
	return nil
}
