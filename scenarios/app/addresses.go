package app

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/scenarios"
)

// Address is a host, an IP address or a CIDR range, with a port or with 0 for any.
type Address struct {
	Host string
	Port int
}

// ParseAddress reads HOST, HOST:PORT or a CIDR range.
func ParseAddress(text string) (Address, error) {
	if _, err := netip.ParsePrefix(text); err == nil {
		return Address{Host: text}, nil
	}
	address := Address{Host: text}
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			return address, fmt.Errorf("%q does not end in a port", text)
		}
		address = Address{host, int(number)}
	}
	if address.Host = strings.ToLower(strings.Trim(address.Host, "[].")); address.Host == "" || strings.ContainsAny(address.Host, "/@* ") {
		return address, fmt.Errorf("%q is not HOST, HOST:PORT or a CIDR range", text)
	}
	return address, nil
}

func (a Address) String() string {
	if a.Port == 0 {
		return a.Host
	}
	return net.JoinHostPort(a.Host, strconv.Itoa(a.Port))
}

// covers reports whether other may be the same place as a, or lie in its range.
func (a Address) covers(other Address) bool {
	if network, err := netip.ParsePrefix(a.Host); err == nil {
		ip, err := netip.ParseAddr(other.Host)
		return err == nil && network.Contains(ip)
	}
	// db.shop is also reached as db.shop.svc.cluster.local.
	same := a.Host == other.Host || strings.HasPrefix(other.Host, a.Host+".svc") || strings.HasPrefix(a.Host, other.Host+".svc") ||
		strings.TrimSuffix(a.Host, ".cluster.local") == strings.TrimSuffix(other.Host, ".cluster.local")
	return same && (a.Port == 0 || other.Port == 0 || a.Port == other.Port)
}

func (a Address) coveredBy(list []Address) bool {
	return slices.ContainsFunc(list, func(listed Address) bool { return listed.covers(a) })
}

const (
	hostPattern = `[a-z][a-z0-9_-]*(?:\.[a-z0-9_-]+)*`
	// namePattern also lets the first labels start with a digit, as those of a load balancer may.
	namePattern = `(?:[0-9][a-z0-9_-]*\.)*` + hostPattern
	ipPattern   = `(?:[0-9]{1,3}\.){3}[0-9]{1,3}|\[[0-9a-f]*:[0-9a-f:]+\]`
	portPattern = `:[0-9]{2,5}`
)

var (
	// userInfo is taken out before the search, so that a password is neither mistaken for an address nor printed.
	userInfo = regexp.MustCompile(`[^\s/@=,"]+:[^\s/@"]*@`)
	// nextOption tells db:5432;user=app@corp from a name and a password.
	nextOption = regexp.MustCompile(`;\w+=`)
	// addressPatterns each capture an address. A bare name with dots counts only with a usual ending, as Java's
	// packages and files' names look much the same.
	addressPatterns = []*regexp.Regexp{
		regexp.MustCompile(`://(?:[^\s/@"]*@)?(` + namePattern + `(?:\.?` + portPattern + `)?)`),
		regexp.MustCompile(`(?:^|[^\w.])((?:` + ipPattern + `)(?:` + portPattern + `)?)(?:$|[^\w.])`),
		regexp.MustCompile(`\b(` + namePattern + `\.?:[0-9]{3,5})\b`),
		regexp.MustCompile(`\b((?:[a-z0-9_-]+\.)+(?:com|net|org|io|cloud|dev|aws|internal|local|svc|corp|lan|example|invalid)(?:` + portPattern + `)?)(?:$|[^\w.-])`),
		regexp.MustCompile(`(?m)(?:host|hostname|server|broker|addr|address|endpoint)s?["']?[ \t]*[:=][ \t]*["']?(` + hostPattern + `(?:` + portPattern + `)?)(?:$|["',;\s])`),
	}
	// dottedName is too loose to tell an address, but finds one that is known.
	dottedName = regexp.MustCompile(`[a-z0-9_-]+(?:\.[a-z0-9_-]+)+(?:\.?` + portPattern + `)?`)
	// spread keeps neighbours in a list from sharing a separator, which only one match can take.
	spread   = strings.NewReplacer(",", " , ", ";", " ; ", "|", " | ", " ", "  ", "\t", "  ", "\n", " \n ")
	notHosts = []string{"run", "true", "false", "null", "none", "0.0.0.0", "::", daprGroup}
)

// addressesIn finds what looks like an address in the text of a setting with that key.
func addressesIn(key, text string) []Address {
	text = searchable(text)
	var found []Address
	for i, pattern := range addressPatterns {
		searched := text
		if i == len(addressPatterns)-1 {
			searched = strings.ToLower(key) + "=" + searched
		}
		for _, match := range pattern.FindAllStringSubmatch(searched, -1) {
			address, err := ParseAddress(match[1])
			if err == nil && !kafkaconn.IsLoopback(address.Host) && !slices.Contains(notHosts, address.Host) && !slices.Contains(found, address) {
				found = append(found, address)
			}
		}
	}
	return found
}

func searchable(text string) string {
	return spread.Replace(userInfo.ReplaceAllStringFunc(strings.ToLower(text), func(match string) string {
		if nextOption.MatchString(match) {
			return match
		}
		return ""
	}))
}

// mentionsOf finds the known addresses in text, whatever their names end in.
func mentionsOf(known []Address, text string) (found []Address) {
	for _, name := range dottedName.FindAllString(searchable(text), -1) {
		address, err := ParseAddress(name)
		if err == nil && address.coveredBy(known) {
			found = append(found, address)
		}
	}
	return found
}

// Allowed returns the addresses of app.allow.
func Allowed(app *scenarios.App) (allowed []Address, err error) {
	for i, text := range app.Allow {
		address, err := ParseAddress(text)
		if err != nil {
			return nil, fmt.Errorf("app.allow[%d]: %w", i, err)
		}
		allowed = append(allowed, address)
	}
	return allowed, nil
}

// productionBrokers lists the brokers that the manifests name: to KEDA, and in the variables that app.env replaces.
func productionBrokers(scenario *scenarios.Scenario) []Address {
	var lists []string
	for i, trigger := range scenario.Manifest.Value.Spec.Triggers {
		if trigger.IsKafka() {
			lists = append(lists, scenario.Manifest.Setting(i, "bootstrapServers").Text)
		}
	}
	for name, value := range scenario.App.Env {
		if used := placeholdersIn(value); slices.Contains(used, "brokers") || slices.Contains(used, "host") {
			for _, container := range scenario.Manifest.Workload.Containers {
				lists = append(lists, container.Variable(name).Text)
			}
		}
	}
	var brokers []Address
	for _, list := range lists {
		brokers = append(brokers, addressesIn("brokers", list)...)
	}
	return brokers
}

// checkAddresses lists each address in the rewritten workload that is production's broker, or that is not allowed.
func checkAddresses(scenario *scenarios.Scenario, w *Workload) error {
	allowed, err := Allowed(scenario.App)
	if err != nil {
		return err
	}
	brokers := productionBrokers(scenario)
	var problems []error
	w.eachSetting(func(s setting) {
		found := addressesIn(s.key, *s.text)
		for _, broker := range mentionsOf(brokers, *s.text) {
			if !slices.Contains(found, broker) {
				found = append(found, broker)
			}
		}
		for _, address := range found {
			shown := address.String()
			if s.secret {
				shown = "an address (not shown)"
			}
			if address.coveredBy(brokers) {
				problems = append(problems, fmt.Errorf("%s still holds %s, the manifests' own broker: map it under app.env or app.replace", s.place, shown))
			} else if !address.coveredBy(allowed) {
				problems = append(problems, fmt.Errorf("%s holds %s: list it under app.allow, or change it under app.env or app.replace", s.place, shown))
			}
		}
	})
	return errors.Join(problems...)
}
