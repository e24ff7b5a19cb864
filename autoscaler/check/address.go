package check

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// addresses checks that the trigger's servers can be reached from KEDA's pod, which is where they are dialled from.
func (t trigger) addresses() {
	if value := t.setting("serverAddress"); t.api.Type == api.TriggerPrometheus && printable(value) {
		if address, err := url.Parse(value.Text); err == nil && address.Host != "" {
			t.host(value, address.Hostname())
		} else {
			t.at(value, Error, RuleAddress, "serverAddress is not a URL.").InForcef("no metric: every query fails").Fixf("begin it with http:// or https://")
		}
	}
	if value := t.setting("bootstrapServers"); t.api.IsKafka() && printable(value) {
		for broker := range strings.SplitSeq(value.Text, ",") {
			if t.broker(value, strings.TrimSpace(broker)) {
				return // The others are sure to have the same fault.
			}
		}
	}
}

// printable reports whether the files give a real value that may be quoted.
func printable(value manifest.Value) bool {
	return value.Known && !value.Secret && value.Text != "" && placeholderIn(value.Text) == "" && !isCredential("", value.Text)
}

func (t trigger) broker(value manifest.Value, address string) (faulty bool) {
	host, port, err := net.SplitHostPort(address)
	_, bare, hasScheme := strings.Cut(address, "://")
	switch _, portErr := strconv.ParseUint(port, 10, 16); {
	case address == "":
		return false
	case hasScheme:
		t.at(value, Error, RuleAddress, "%s has a scheme, but KEDA takes only HOST:PORT.", address).InForcef(notBuilt).
			Fixf("write %s; sasl and tls choose the protocol", bare)
	case t.api.Type == api.TriggerApacheKafka && !strings.Contains(address, ":"): // Its client assumes port 9092.
		return t.host(value, address)
	case err != nil || portErr != nil:
		t.at(value, Error, RuleAddress, "The broker %q is not HOST:PORT.", address).InForcef(notBuilt).
			Fixf("give each broker a port, such as 9092, and separate brokers with commas")
	case port == "2181":
		t.at(value, Warning, RuleAddress, "Port 2181 is ZooKeeper's, and KEDA needs a broker.").InForcef(notBuilt).Fixf("give the brokers' address")
	default:
		return t.host(value, host)
	}
	return true
}

func (t trigger) host(value manifest.Value, host string) (faulty bool) {
	ip, err := netip.ParseAddr(host)
	switch {
	case strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified():
		t.at(value, Warning, RuleAddress, "%s means KEDA's own pod, since that is where the connection is made.", host).
			InForcef("in a cluster, no connection, so nothing scales").Fixf("give an address that resolves in the cluster, such as SERVICE.NAMESPACE.svc")
	case err != nil && !strings.Contains(host, ".") && !strings.HasSuffix(t.Namespace, "keda"):
		namespace := cmp.Or(t.Namespace, "NAMESPACE")
		service := t.set.Referent(t.Object, "Service", host)
		t.at(value, errorIf(service != nil && service.Namespace != ""), RuleAddress,
			"The bare host %s is resolved in KEDA's namespace, not in the workload's.", host).
			InForcef("%s.keda.svc, with KEDA in its usual namespace; if there is no such Service, nothing scales", host).
			Fixf("write %s.%s.svc, with the namespace of that Service", host, namespace)
	default:
		return false
	}
	return true
}
