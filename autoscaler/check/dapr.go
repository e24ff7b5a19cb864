package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

const daprAppID = "dapr.io/app-id"

// daprSettings returns a Component's metadata by lower-case name, since Dapr ignores the case.
func daprSettings(component *manifest.Object) map[string]manifest.Value {
	settings := map[string]manifest.Value{}
	for i := range yamldoc.Items(component.Find("spec.metadata")) {
		path := fmt.Sprintf("spec.metadata[%d]", i)
		value := manifest.Value{Text: component.Text(path + ".value"), Object: component, Path: path}
		value.Known = component.Find(path+".value") != nil
		settings[strings.ToLower(component.Text(path+".name"))] = value
	}
	return settings
}

func (s subject) daprCredentials() {
	for name, value := range daprSettings(s.Object) {
		if isCredential(name, value.Text) {
			s.inlineCredential(value.Path, s.Text(value.Path+".name"))
		}
	}
}

// pubsub is a Dapr Component as the trigger's workload would use it.
type pubsub struct {
	*manifest.Object
	settings map[string]manifest.Value
	app      string
	group    manifest.Value
	// certain says that the files leave no doubt that the workload uses it.
	certain bool
}

// daprAgrees compares the trigger with the Component and Subscriptions of its workload. KEDA reads neither.
func (t trigger) daprAgrees() {
	candidates, group := t.pubsubs(), t.setting("consumerGroup")
	if len(candidates) == 0 {
		return
	}
	agreeing := slices.IndexFunc(candidates, func(p pubsub) bool { return p.group.Known && p.group.Text == group.Text })
	p := candidates[max(0, agreeing)]
	if agreeing < 0 {
		p.certain = p.certain && len(candidates) == 1
		t.daprGroup(p, group)
	}
	t.daprBrokers(p)
	t.daprStart(p)
	t.daprTopic(p)
	if auth := p.settings["authtype"]; auth.Text == "password" && t.lacks("sasl") {
		t.report(Warning, RuleDaprDisagrees, t.path, "Dapr Component %s signs in with a password (%s), but the trigger has no sasl.", p.Name, auth.Place()).
			InForcef("%s", t.mode()).Fixf("set sasl and tls to match, and supply username and password with a TriggerAuthentication")
	}
}

// pubsubs returns the Components that the workload may use. Without the workload, it takes some likeness to pair them.
func (t trigger) pubsubs() (found []pubsub) {
	app := ""
	if w := t.scaled.Workload; w != nil {
		annotations := w.Template + ".metadata.annotations."
		if app = w.Text(annotations + daprAppID); app == "" && w.Text(annotations+"dapr.io/enabled") != "true" {
			return nil
		}
		app = cmp.Or(app, w.Name)
	}
	for _, component := range t.nearby("Component") {
		if !component.IsDaprKafka() || !inScope(component, app) {
			continue
		}
		p := pubsub{Object: component, settings: daprSettings(component), app: app}
		if scopes := yamldoc.Items(component.Find("scopes")); app == "" && len(scopes) == 1 {
			p.app = scopes[0].Value
		}
		p.group = p.consumerGroup(t.Namespace)
		p.certain = app != "" || t.scalers == 1
		if p.certain || component.File == t.File || p.group.Known && suggest.Nearest(t.setting("consumerGroup").Text, []string{p.group.Text}) != "" {
			found = append(found, p)
		}
	}
	return found
}

func inScope(o *manifest.Object, app string) bool {
	return app == "" || len(yamldoc.Items(o.Find("scopes"))) == 0 || mentions(o.Find("scopes"), app)
}

// consumerGroup follows Dapr: consumerGroup, else consumerID, else the app id.
func (p pubsub) consumerGroup(namespace string) manifest.Value {
	group := cmp.Or(p.settings["consumergroup"], p.settings["consumerid"], manifest.Value{Text: "{appID}", Known: true, Object: p.Object, Path: "spec.metadata"})
	for template, value := range map[string]string{"{appID}": p.app, "{namespace}": cmp.Or(p.Namespace, namespace)} {
		if strings.Contains(group.Text, template) {
			group.Text, group.Known = strings.ReplaceAll(group.Text, template, value), group.Known && value != ""
		}
	}
	return group
}

func (t trigger) daprGroup(p pubsub, watched manifest.Value) {
	switch {
	case !printable(watched):
	case strings.Contains(p.group.Text, "{podName}") || strings.Contains(p.group.Text, "{uuid}"):
		t.at(watched, errorIf(p.certain), RuleDaprDisagrees, "Dapr Component %s gives every pod a group of its own, %s (%s), and that cannot be scaled on.", p.Name, p.group, p.group.Place()).
			InForcef("%s", conventions[0].consequence).Fixf("set consumerGroup in the Component to %s", watched)
	case printable(p.group):
		t.at(watched, errorIf(p.certain), RuleDaprDisagrees, "The trigger watches group %s, but Dapr Component %s consumes as %s (%s).", watched, p.Name, p.group, p.group.Place()).
			InForcef("%s", conventions[0].consequence).Fixf("write consumerGroup: %s in the trigger", p.group.Text)
	case p.group.Path == "spec.metadata":
		t.at(watched, Note, RuleDaprDisagrees, "Dapr Component %s names no group, so the group is the app id, which is not in these files. It must be %s.", p.Name, watched)
	}
}

func (t trigger) daprBrokers(p pubsub) {
	ours, theirs := t.setting("bootstrapServers"), p.settings["brokers"]
	if !printable(ours) || !printable(theirs) {
		return
	}
	for _, a := range list(ours.Text) {
		for _, b := range list(theirs.Text) {
			if sameHost(a, b) {
				return
			}
		}
	}
	t.at(ours, Warning, RuleDaprDisagrees, "The trigger reads from the brokers %s, but Dapr Component %s uses %s (%s).", ours, p.Name, theirs, theirs.Place()).
		InForcef("the lag on the trigger's brokers, which is of no use if they are another cluster").Fixf("name the same cluster in both")
}

// sameHost takes kafka and kafka.shop.svc for one host, and any two ports for listeners of one broker.
func sameHost(a, b string) bool {
	a, _, _ = strings.Cut(a, ":")
	b, _, _ = strings.Cut(b, ":")
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}

func (t trigger) daprStart(p pubsub) {
	initial, given := p.settings["initialoffset"]
	start, wanted := "newest", "latest"
	if strings.EqualFold(initial.Text, "oldest") {
		start, wanted = "oldest", "earliest"
	}
	if policy := t.setting("offsetResetPolicy"); policy.Text != wanted && (initial.Known || !given) {
		t.report(Warning, RuleDaprDisagrees, t.key("offsetResetPolicy"), "Without a commit, Dapr Component %s starts at the %s offset (initialOffset, %s), but the trigger counts from the other end.",
			p.Name, start, place(p.Object, cmp.Or(initial.Path, "spec.metadata"))).InForcef("%s", t.inForce("offsetResetPolicy")).Fixf("write offsetResetPolicy: %s", wanted)
	}
}

func (t trigger) daprTopic(p pubsub) {
	var subscribed []string
	for _, o := range t.nearby("Subscription") {
		if o.Group() != "dapr.io" || o.Text("spec.pubsubname") != p.Name || !inScope(o, p.app) {
			continue
		}
		if topic := o.Text("spec.topic"); slices.Contains(t.topics(), topic) || placeholderIn(topic) != "" {
			return
		}
		subscribed = append(subscribed, fmt.Sprintf("%q (%s)", o.Text("spec.topic"), place(o, "spec.topic")))
	}
	if topic := t.setting("topic"); subscribed != nil && printable(topic) {
		// With several triggers, the others' topics may be subscribed to in code.
		t.at(topic, errorIf(p.certain && len(t.triggers) == 1), RuleDaprDisagrees, "The trigger watches topic %s, but the app's Dapr Subscription is to %s.", topic, strings.Join(subscribed, " and ")).
			InForcef("%s", conventions[1].consequence).Fixf("use the same topic in both")
	}
}
