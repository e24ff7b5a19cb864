package cluster

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/lagrig/lagrig/scenarios/app"
)

// inCluster matches the name of a Service or of one of its pods, and captures the namespace.
var inCluster = regexp.MustCompile(`\.([a-z0-9-]+)\.svc(\.|$)`)

// fence lets the application's pods connect to the run's broker, to DNS and to what the scenario allows, only.
func (s *stage) fence(ctx context.Context) error {
	allowed, err := app.Allowed(s.session.Plan.App)
	if err != nil {
		return err
	}
	for _, broker := range slices.Concat(s.broker.Brokers, s.advertised) {
		address, err := app.ParseAddress(broker)
		if err != nil {
			return err
		}
		allowed = append(allowed, address)
	}
	policy, err := networkPolicy(ctx, allowed, net.DefaultResolver.LookupNetIP)
	if err != nil {
		return err
	}
	return s.apply(ctx, policy)
}

type lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)

func networkPolicy(ctx context.Context, allowed []app.Address, resolve lookUp) (*networkingv1.NetworkPolicy, error) {
	// DNS is allowed by port alone, since a cluster may serve it from its nodes as well as from pods.
	rules := []networkingv1.NetworkPolicyEgressRule{{Ports: portsOf(53)}}
	for _, address := range allowed {
		peers, err := peersOf(ctx, address.Host, resolve)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; a Service is written NAME.NAMESPACE.svc", address, err)
		}
		rules = append(rules, networkingv1.NetworkPolicyEgressRule{To: peers, Ports: portsOf(address.Port)})
	}
	return &networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: "lagrig"},
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{replicaLabel: "true"}},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
			Egress:      rules,
		},
	}, nil
}

// peersOf says a host in a policy's terms, which know no names: a Service becomes its namespace, any other name the
// addresses that it has now.
func peersOf(ctx context.Context, host string, resolve lookUp) ([]networkingv1.NetworkPolicyPeer, error) {
	if match := inCluster.FindStringSubmatch(host); match != nil {
		return []networkingv1.NetworkPolicyPeer{{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: match[1]}},
		}}, nil
	}
	if network, err := netip.ParsePrefix(host); err == nil {
		return []networkingv1.NetworkPolicyPeer{{IPBlock: &networkingv1.IPBlock{CIDR: network.Masked().String()}}}, nil
	}
	ips, err := resolve(ctx, "ip", host)
	var peers []networkingv1.NetworkPolicyPeer
	for _, ip := range ips {
		ip = ip.Unmap()
		peers = append(peers, networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: netip.PrefixFrom(ip, ip.BitLen()).String()}})
	}
	return peers, err
}

// portsOf returns nil, which a policy reads as all ports, for zero.
func portsOf(port int) []networkingv1.NetworkPolicyPort {
	if port == 0 {
		return nil
	}
	number := new(intstr.FromInt(port))
	return []networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolTCP), Port: number}, {Protocol: new(corev1.ProtocolUDP), Port: number}}
}
