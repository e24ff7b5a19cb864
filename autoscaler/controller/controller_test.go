//go:build integration

package controller_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/broker"
)

func TestScalesUpAndBackToZeroAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.options.MetricsAddress, w.options.HealthAddress = freeAddress(w), freeAddress(w)
	orders := w.newTopic(broker.Config{})
	w.workload("Deployment", "worker", 0, "")
	w.scaledObject("worker", scales("worker"), "cooldownPeriod: 2", kafkaTrigger(orders.Addr()))
	w.start()
	w.Eventually(w.ready("worker")).Should(Equal("Scaling: "))

	orders.produce(500)
	w.Eventually(w.replicas("worker")).Should(Equal(12))
	w.Eventually(fetch(w.options.MetricsAddress + "/metrics")).Should(ContainSubstring(
		fmt.Sprintf(`lagrig_trigger_lag{name="worker",namespace=%q,trigger="0"} 500`, w.namespace)))
	w.Expect(fetch(w.options.HealthAddress + "/readyz")()).To(Equal("ok"))
	orders.drain()
	w.Eventually(w.replicas("worker")).Should(Equal(0))

	w.Eventually(func() (messages []string) {
		var events corev1.EventList
		w.must(admin.List(t.Context(), &events, client.InNamespace(w.namespace), client.MatchingFields{"reason": "Scaled"}))
		for _, event := range events.Items {
			messages = append(messages, event.Message)
		}
		return messages
	}).Should(ConsistOf(
		HavePrefix("0 -> 1 by rule wake: kafka orders: lag is"), HavePrefix("1 -> 4 by rule scale-up-limit"),
		HavePrefix("4 -> 8 by rule scale-up-limit"), HavePrefix("8 -> 12 by rule partition-cap"), HavePrefix("12 -> 0 by rule scale-to-zero")))
	w.Expect(w.status("worker").Decisions).To(ContainElement(And(HaveField("From", int32(12)), HaveField("Rule", "scale-to-zero"))))

	w.Eventually(func() string { return w.status("worker").Rule }).Should(BeElementOf("inactive", "at-zero"))
	version := func() string { return w.get(api.APIVersion, api.KindScaledObject, "worker").GetResourceVersion() }
	w.Eventually(func(g Gomega) { g.Consistently(version, "3s", "100ms").Should(Equal(version())) }).Should(Succeed(),
		"looks that change nothing must write nothing")
}

func TestScalesAStatefulSetAndRestoresIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	orders := w.newTopic(broker.Config{})
	orders.produce(70)
	w.start()
	w.scaledObject("worker", "scaleTargetRef: {name: worker, kind: StatefulSet}", "advanced: {restoreToOriginalReplicaCount: true}", kafkaTrigger(orders.Addr()))
	w.Eventually(w.ready("worker")).Should(HavePrefix("TargetNotFound: there is no StatefulSet/worker"))
	w.workload("StatefulSet", "worker", 2, "")
	w.Eventually(w.replicasOf("StatefulSet", "worker")).Should(Equal(7))

	object := w.get(api.APIVersion, api.KindScaledObject, "worker")
	pause := `{"metadata": {"annotations": {"autoscaling.keda.sh/paused-replicas": "3"}}}`
	w.must(admin.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(pause))))
	w.Eventually(w.replicasOf("StatefulSet", "worker")).Should(Equal(3))
	w.must(admin.Delete(t.Context(), object))
	w.Eventually(w.replicasOf("StatefulSet", "worker")).Should(Equal(2))
}

func TestLeavesATargetToAnotherScaler(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	orders := w.newTopic(broker.Config{})
	orders.produce(40)
	w.workload("Deployment", "worker", 1, "")
	w.apply(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: theirs},
  spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}}}`)
	w.scaledObject("first", scales("worker"), kafkaTrigger(orders.Addr()))
	w.scaledObject("second", scales("worker"), "minReplicaCount: 9", kafkaTrigger(orders.Addr()))
	w.start()
	w.Eventually(w.ready("first")).Should(HavePrefix("OtherScaler: HorizontalPodAutoscaler theirs"))
	w.Consistently(w.replicas("worker")).Should(Equal(1))

	w.must(admin.Delete(t.Context(), w.get("autoscaling/v2", "HorizontalPodAutoscaler", "theirs")))
	w.Eventually(w.replicas("worker")).Should(Equal(4))
	w.Eventually(w.ready("second")).Should(HavePrefix("OtherScaler: the older ScaledObject first"))
	w.must(admin.Delete(t.Context(), w.get(api.APIVersion, api.KindScaledObject, "first")))
	w.Eventually(w.replicas("worker")).Should(Equal(9))
}

func TestRefusesWhatItCannotServe(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.start()
	for name, c := range map[string][2]string{
		"threshold": {`triggers: [{type: kafka, metadata: {lagThreshold: many}}]`, `InvalidSpec: .*lagThreshold: must be a whole number`},
		"rabbit":    {`triggers: [{type: rabbitmq, metadata: {}}]`, `InvalidSpec: .*"rabbitmq" trigger cannot be evaluated`},
		"auth": {`triggers: [{type: kafka, authenticationRef: {name: absent}, metadata: {bootstrapServers: "127.0.0.1:1", consumerGroup: g}}]`,
			`Authentication: there is no TriggerAuthentication named "absent"`},
	} {
		w.workload("Deployment", name, 2, "")
		w.scaledObject(name, scales(name), c[0])
		w.Eventually(w.ready(name)).Should(MatchRegexp(c[1]))
		w.Expect(w.replicas(name)()).To(Equal(2))
	}
	w.Expect(w.tryApply(`{apiVersion: lagrig.io/v1alpha1, kind: ScaledObject, metadata: {name: typo},
  spec: {scaleTargetRef: {name: a}, maxReplicas: 3, triggers: []}}`)).To(MatchError(ContainSubstring("maxReplicas")))
}

func TestADeadClusterNeitherScalesInNorHoldsUpAnother(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	mute, err := net.Listen("tcp", "127.0.0.1:0") // Connections succeed and are never answered.
	w.must(err)
	t.Cleanup(func() { mute.Close() })
	orders := w.newTopic(broker.Config{})
	orders.produce(500)
	for name, address := range map[string]string{"mute": mute.Addr().String(), "closed": freeAddress(w), "alive": orders.Addr()} {
		w.workload("Deployment", name, 3, "")
		w.scaledObject(name, scales(name), "cooldownPeriod: 0", noWindow, kafkaTrigger(address))
	}
	w.start()
	w.Eventually(w.replicas("alive")).Should(BeNumerically(">", 3))
	w.Expect(w.ready("mute")()).To(Equal(": "), "its first read is still waiting")
	w.Eventually(w.ready("closed")).Should(HavePrefix("ReadFailed: kafka orders: no broker can be reached"))
	w.Eventually(w.ready("mute")).Should(HavePrefix("ReadFailed"))
	w.Expect([]int{w.replicas("mute")(), w.replicas("closed")()}).To(HaveEach(3))
}

func TestPicksUpARotatedSecretAndReadsTheWorkloadsEnvironment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	orders := w.newTopic(broker.Config{Extra: []kfake.Opt{kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "scaler", "new-password")}},
		kgo.SASL(scram.Auth{User: "scaler", Pass: "new-password"}.AsSha256Mechanism()))
	orders.produce(30)
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: kafka}, stringData: {password: %s}}`
	w.apply(secret, "old-password")
	w.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: kafka}, data: {BROKERS: %q, sasl: scram_sha256}}`, orders.Addr())
	w.workload("Deployment", "worker", 1, `envFrom: [{prefix: KAFKA_, configMapRef: {name: kafka}}],
      env: [{name: STEM, value: scal}, {name: USER, value: "$(STEM)er"}]`)
	w.apply(`
apiVersion: lagrig.io/v1alpha1
kind: TriggerAuthentication
metadata: {name: kafka}
spec:
  env: [{parameter: username, name: USER}]
  configMapTargetRef: [{parameter: sasl, name: kafka, key: sasl}]
  secretTargetRef: [{parameter: password, name: kafka, key: password}]`)
	w.scaledObject("worker", scales("worker"),
		"triggers: [{type: kafka, authenticationRef: {name: kafka}, metadata: {bootstrapServersFromEnv: KAFKA_BROKERS, consumerGroup: workers, topic: orders}}]")
	w.start()
	w.Eventually(w.ready("worker")).Should(HavePrefix("ReadFailed"))
	w.Expect(fmt.Sprint(w.status("worker"))).NotTo(ContainSubstring("old-password"))
	w.apply(secret, "new-password")
	w.Eventually(w.replicas("worker")).Should(Equal(3))
}

func TestASuccessorCarriesOnWithoutScalingIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	orders := w.newTopic(broker.Config{})
	orders.produce(60)
	w.workload("Deployment", "worker", 0, "")
	w.scaledObject("worker", scales("worker"), "cooldownPeriod: 3600", kafkaTrigger(orders.Addr()))
	stopLeader := w.start()
	w.Eventually(func() *int32 { return w.status("worker").DesiredReplicas }).Should(HaveValue(BeEquivalentTo(6)))
	w.start()
	stopLeader()

	orders.drain() // To a controller without its history, this is an idle object whose cooldown is over.
	w.Eventually(func() []api.Decision { return w.status("worker").Decisions }).Should(ContainElements(
		HaveField("Rule", "cooldown"), HaveField("Rule", "scale-down-window")))
	w.Expect(w.replicas("worker")()).To(Equal(6))
	orders.produce(90)
	w.Eventually(w.replicas("worker")).Should(Equal(9))
}

// This test is not parallel: a controller that is not confined would serve the others' objects.
func TestServesEveryNamespace(t *testing.T) {
	home, away := newWorld(t, false), newWorld(t, true)
	orders := away.newTopic(broker.Config{})
	orders.produce(20)
	home.apply(`{apiVersion: v1, kind: Secret, metadata: {name: kafka}, stringData: {tls: disable}}`)
	home.apply(`{apiVersion: lagrig.io/v1alpha1, kind: ClusterTriggerAuthentication, metadata: {name: kafka},
  spec: {secretTargetRef: [{parameter: tls, name: kafka, key: tls}]}}`)
	away.workload("Deployment", "worker", 0, "")
	away.scaledObject("worker", scales("worker"), fmt.Sprintf(`triggers: [{type: kafka, authenticationRef: {name: kafka, kind: ClusterTriggerAuthentication},
    metadata: {bootstrapServers: %q, consumerGroup: workers, topic: orders}}]`, orders.Addr()))
	home.start()
	away.Eventually(away.replicas("worker")).Should(Equal(2))
	home.apply(`{apiVersion: v1, kind: Secret, metadata: {name: kafka}, stringData: {tls: hush}}`)
	away.Eventually(away.ready("worker")).Should(And(ContainSubstring("parameter tls must be"), Not(ContainSubstring("hush"))))
}

func freeAddress(w *world) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	defer listener.Close()
	return listener.Addr().String()
}

func fetch(address string) func() (string, error) {
	return func() (string, error) {
		response, err := http.Get("http://" + address) //nolint:noctx // A test's own server.
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
}
