// Package kafkaconn says how to reach a Kafka cluster: its brokers, TLS and SASL. Every program of the project
// connects through it.
package kafkaconn

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Settings is all that a client needs to connect. It refers to no file, and is safe to print.
type Settings struct {
	// Brokers are HOST:PORT seeds.
	Brokers []string
	// ClientID is what quotas and broker logs know the client by. The default is "lagrig".
	ClientID string
	TLS      TLS
	SASL     SASL
}

// Options returns the client options that connect and authenticate. It contacts nothing.
func (s Settings) Options() ([]kgo.Opt, error) {
	if len(s.Brokers) == 0 {
		return nil, errors.New("no brokers are given")
	}
	opts := []kgo.Opt{kgo.SeedBrokers(s.Brokers...), kgo.ClientID(cmp.Or(s.ClientID, "lagrig"))}
	if slices.ContainsFunc(s.Brokers, isEventHubs) {
		opts = append(opts, kgo.BrokerMaxWriteBytes(eventHubsRequestBytes))
	}
	if s.TLS.Enabled {
		config, err := s.TLS.Config()
		if err != nil {
			return nil, fmt.Errorf("TLS: %w", err)
		}
		opts = append(opts, kgo.DialTLSConfig(config))
	}
	if s.SASL.Mechanism != "" {
		mechanism, err := s.SASL.mechanism()
		if err != nil {
			return nil, fmt.Errorf("SASL %s: %w", s.SASL.Mechanism, err)
		}
		opts = append(opts, kgo.SASL(mechanism))
	}
	return opts, nil
}

// Loopback reports whether every seed is on this machine, by its spelling alone.
func (s Settings) Loopback() bool {
	return len(s.Brokers) > 0 && !slices.ContainsFunc(s.Brokers, func(broker string) bool { return !IsLoopback(broker) })
}

// IsLoopback reports whether HOST or HOST:PORT names this machine.
func IsLoopback(address string) bool {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	ip, err := netip.ParseAddr(address)
	return strings.EqualFold(address, "localhost") || err == nil && ip.IsLoopback()
}

// SplitBrokers reads a bootstrap list as clients take it: separated by commas or spaces, each with an optional
// listener prefix such as SASL_SSL://.
func SplitBrokers(list string) []string {
	brokers := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for i, broker := range brokers {
		if _, address, ok := strings.Cut(broker, "://"); ok {
			brokers[i] = strings.TrimSuffix(address, "/")
		}
	}
	return brokers
}
