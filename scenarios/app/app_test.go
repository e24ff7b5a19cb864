package app_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/app"
	"github.com/lagrig/lagrig/scenarios/sim"
)

const (
	manifests = `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {BROKERS: "b1.prod.example:9092,b2.prod.example:9092", LOG_LEVEL: info, MORE: data}
---
apiVersion: v1
kind: Secret
metadata: {name: secrets}
stringData: {kafka: hunter2, unused: "db.prod.example:5432", more: secret}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: auth}
spec: {secretTargetRef: [{parameter: password, name: secrets, key: kafka}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: billing}
spec:
  template:
    spec:
      serviceAccountName: production
      volumes: [{name: data, persistentVolumeClaim: {claimName: production}}]
      containers:
        - name: main
          image: billing:1
          args: [--verbose]
          envFrom: [{configMapRef: {name: settings}}]
          env:
            - {name: TOPIC, value: orders}
            - {name: PASSWORD, valueFrom: {secretKeyRef: {name: secrets, key: kafka}}}
            - {name: MORE, valueFrom: {secretKeyRef: {name: secrets, key: more}}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: billing}
spec:
  scaleTargetRef: {name: billing}
  triggers:
    - type: kafka
      authenticationRef: {name: auth}
      metadata: {bootstrapServers: "b1.prod.example:9092", consumerGroup: billing, topic: orders}
`
	scenario = `
topic: {partitions: 2}
load: {rate: "1:10s", template: "{}"}
manifests: [deploy.yaml]
expect: [lost: {max: 0}]
app:
  image: billing:dev
  env: {BROKERS: $brokers, TOPIC: $topic, GROUP: $group}
`
)

// load reads the scenario with each pair of texts replaced, in it or in its manifests.
func load(t *testing.T, replacements ...string) (*scenarios.Scenario, error) {
	t.Helper()
	dir, edit := t.TempDir(), strings.NewReplacer(replacements...)
	if err := os.WriteFile(filepath.Join(dir, "deploy.yaml"), []byte(edit.Replace(manifests)), 0o600); err != nil {
		t.Fatal(err)
	}
	return scenarios.Parse(filepath.Join(dir, "s.yaml"), []byte(edit.Replace(scenario)), nil)
}

func check(t *testing.T, replacements ...string) error {
	t.Helper()
	loaded, err := load(t, replacements...)
	if err != nil {
		return err
	}
	return app.Check(loaded)
}

// rewritten returns, as JSON, what a run deploys of an application that passes the check.
func rewritten(t *testing.T, replacements ...string) string {
	t.Helper()
	loaded, err := load(t, replacements...)
	if err == nil {
		err = app.Check(loaded)
	}
	if err != nil {
		t.Fatal(err)
	}
	workload, err := app.Rewrite(loaded, app.Target{
		Brokers: []string{"test:9092"}, Password: "of-the-run", Rename: func(name string) string { return name + "-x" },
	})
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(workload)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestNothingOfProductionSurvives(t *testing.T) {
	encoded := rewritten(t)
	for _, gone := range []string{"prod", "hunter2", "billing:1", `"orders"`} {
		if strings.Contains(encoded, gone) {
			t.Errorf("%s is still in %s", gone, encoded)
		}
	}
	for _, kept := range []string{`"BROKERS":"test:9092"`, `"TOPIC":"orders-x"`, `"GROUP":"billing-x"`, `"LOG_LEVEL":"info"`, "billing:dev"} {
		if !strings.Contains(encoded, kept) {
			t.Errorf("%s is not in %s", kept, encoded)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, edit := range map[string][]string{
		"the broker is unmapped":                               {"BROKERS: $brokers, ", ""},
		"the group is unmapped":                                {", GROUP: $group", ""},
		"topic orders is unmapped":                             {"TOPIC: $topic", "TOPIC: topic"},
		`$broker stands for nothing (did you mean "brokers"?)`: {"$brokers", "$broker"},
		"command line still holds b2.prod.example:9092":        {"--verbose", "--bootstrap=b2.prod.example:9092"},
		"key MORE still holds b1.prod.example":                 {"MORE: data", "MORE: b1.prod.example", "  image: billing:dev", "  allow: [b1.prod.example]"},
		"key more holds an address (not shown)":                {"more: secret", "more: 'postgres://u:pw@db/x'"},
		"app.env DB holds db.staging.example:5432":             {"$group}", "$group, DB: 'db.staging.example:5432'}"},
		"holds db:5432":                                        {"MORE: data", "MORE: 'db:5432'", "  image: billing:dev", "  allow: ['db:5433']"},
		"key MORE still holds kafka.prod.acme.de":              {"b1.prod.example", "kafka.prod.acme.de", "MORE: data", "MORE: kafka.prod.acme.de"},
		"probe or hook holds lb.prod.example":                  {"args: [--verbose]", "lifecycle: {preStop: {httpGet: {host: lb.prod.example, port: 80}}}"},
		"probe or hook holds db":                               {"args: [--verbose]", "startupProbe: {tcpSocket: {host: db, port: 80}}"},
		"command line holds db":                                {"--verbose", "--db-host, db"},
		"key MORE holds 10.0.0.2:":                             {"MORE: data", "MORE: '10.0.0.1 10.0.0.2'"},
		"key MORE holds b.example.com:":                        {"MORE: data", "MORE: 'a.example.com;b.example.com'"},
		"the text to be replaced by $group is in no setting":   {", GROUP: $group", "", "  image: billing:dev", "  replace: {biling: $group}"},
		"hostNetwork":                                          {"serviceAccountName: production", "hostNetwork: true"},
		"volume data comes from outside":                       {"persistentVolumeClaim: {claimName: production}", "hostPath: {path: /}"},
		"ConfigMap other, which is not in the manifests":       {"configMapRef: {name: settings}", "configMapRef: {name: other}"},
		"deploy.yaml:9: Secret secrets has no key absent":      {"key: more}", "key: absent}"},
		"ConfigMap settings has no key a.conf":                 {"persistentVolumeClaim: {claimName: production}", "configMap: {name: settings, items: [{key: a.conf, path: a}]}"},
		"needs a template or a payloadFile":                    {`, template: "{}"`, ""},
		`has no container "side"`:                              {"  image: billing:dev", "  container: side"},
		"app.allow[0]":                                         {"  image: billing:dev", "  allow: ['https://a']"},
		"needs the ScaledObject and the Deployment":            {"scaleTargetRef: {name: billing}", "scaleTargetRef: {name: absent}"},
	} {
		if err := check(t, edit...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		} else if strings.Contains(err.Error(), "pw@") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("a secret is in %v", err)
		}
	}
}

func TestAddressesAreFoundHoweverTheyAreWritten(t *testing.T) {
	for setting, address := range map[string]string{
		"URL: 'jdbc:postgresql://db:5432/shop?user=a'":    "db:5432",
		"DSN: 'app:1234@tcp(mysql.shop.svc:3306)/shop'":   "mysql.shop.svc:3306",
		"URL: 'redis://:pw@Cache'":                        "cache",
		"LIST: '10.1.2.3,10.1.2.3'":                       "10.1.2.3",
		"PEER: '[fd00::1]:80'":                            "[fd00::1]:80",
		`JSON: '{"db":"db:5432","owner":"ops@corp"}'`:     "db:5432",
		"DSN: 'source=db:5432;user=app@corp'":             "db:5432",
		"ELB: '1a2b.elb.example.com:443'":                 "1a2b.elb.example.com:443",
		"URL: 'https://1a2b.acme.de/x'":                   "1a2b.acme.de",
		"API: my_api.example.com":                         "my_api.example.com",
		"DB: 'db.shop.svc.cluster.local.:5432'":           "db.shop.svc.cluster.local:5432",
		`URL: "postgres://me:12'3;4@db/x"`:                "db",
		"REDIS_HOST: redis":                               "redis",
		"API: payments.example.com":                       "payments.example.com",
		`FILE: "db:\n  host: postgres\n  pool: 5\n"`:      "postgres",
		`FILE: '{"endpoint": "search.internal", "a": 1}'`: "search.internal",
	} {
		if err := check(t, "MORE: data", setting); err == nil || !strings.Contains(err.Error(), "holds "+address+":") {
			t.Errorf("%s: got %v, want %s", setting, err, address)
		}
		if err := check(t, "MORE: data", setting, "  image: billing:dev", "  allow: ['"+address+"']"); err != nil {
			t.Errorf("%s, allowed: %v", setting, err)
		}
	}
}

func TestWhatLeadsNowhereIsAccepted(t *testing.T) {
	for _, edit := range [][]string{
		{},
		{"args: [--verbose]", "command: [/app/server, consume]"},
		{"--verbose", "server"},
		{"MORE: data", "MORE: 'http://b1.prod.example:8081'", "  image: billing:dev", "  allow: ['b1.prod.example:8081']"},
		{"MORE: data", "A: org.apache.kafka.common.serialization.StringDeserializer, B: application.properties, C: '12:30:00', D: v1.2.3"},
		{"MORE: data", "LISTEN: '0.0.0.0:8080', SIDECAR: 'http://localhost:3500', USE_SERVER: 'true'"},
		{"MORE: data", "DB: '10.1.2.3:5432'", "  image: billing:dev", "  allow: [10.0.0.0/8]"},
		{"--verbose", "--bootstrap=b2.prod.example:9092", "  image: billing:dev", "  replace: {'b2.prod.example:9092': $brokers}"},
	} {
		if err := check(t, edit...); err != nil {
			t.Errorf("with %q: %v", edit, err)
		}
	}
}

func TestNoCredentialOfATriggerSurvives(t *testing.T) {
	const long = "0123456789abcdef"
	for want, edit := range map[string][]string{
		`"PASSWORD","value":"of-the-run"`:   {"valueFrom: {secretKeyRef: {name: secrets, key: kafka}}", "value: hunter2"},
		`password=\"of-the-run\";`:          {"more: secret", `more: 'PlainLoginModule required password="hunter2";'`},
		`"--password","of-the-run"`:         {"--verbose", "--password, hunter2"},
		`"--password=of-the-run"`:           {"--verbose", "--password=hunter2", "kafka: hunter2", `kafka: "hunter2\n"`},
		`"kafka://me:of-the-run@test:9092"`: {"more: secret", "more: 'kafka://me:hunter2@BROKER'", "$group}", "$group}\n  replace: {BROKER: $brokers}"},
		`"login of-the-run"`:                {"hunter2", long, "more: secret", "more: login " + long},
		// A short password may be a word that the settings need.
		`"org.apache.kafka.X password=kafkaesque"`: {"hunter2", "kafka", "MORE: data", "MORE: org.apache.kafka.X password=kafkaesque"},
		`"kafka":"","more"`:                        {"parameter: password", "parameter: awsSecretAccessKey"},
		// The run's login is for its broker alone.
		`"kafka":"of-the-run","more":""`: {
			"  triggers:\n", "  triggers:\n    - {type: redis, authenticationRef: {name: redis}, metadata: {listLength: '5'}}\n",
			"---\napiVersion: apps/v1", "---\n{apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, metadata: {name: redis}," +
				" spec: {secretTargetRef: [{parameter: password, name: secrets, key: more}]}}\n---\napiVersion: apps/v1",
			"expect:", "triggers: {redis: {value: '0', target: 5}}\nexpect:",
		},
	} {
		t.Run(want, func(t *testing.T) {
			if got := rewritten(t, edit...); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
				t.Errorf("got %s", got)
			}
		})
	}
}

// On a cluster, the workload reaches the run's Job as JSON.
func TestBinaryFilesArriveWhole(t *testing.T) {
	const store = "\xfe\xed\xfe\xed"
	encoded := rewritten(t,
		"stringData: {", "data: {store: /u3+7Q==}\nstringData: {", "key: more", "key: store",
		"data: {BROKERS", "binaryData: {store: /u3+7Q==}\ndata: {BROKERS",
		"persistentVolumeClaim: {claimName: production}", "configMap: {name: settings, items: [{key: store, path: store}]}")
	var workload app.Workload
	if err := json.Unmarshal([]byte(encoded), &workload); err != nil {
		t.Fatal(err)
	}
	for _, source := range workload.Sources[:2] {
		if got := source.Data["store"]; got != store || len(source.Data) < 2 {
			t.Errorf("%s %s has %q", source.Kind, source.Name, source.Data)
		}
	}
}

func TestAClaimTemplateReplacesTheVolumeOfItsName(t *testing.T) {
	got := rewritten(t, "kind: Deployment", "kind: StatefulSet", "scaleTargetRef: {", "scaleTargetRef: {kind: StatefulSet, ",
		"  template:\n", "  volumeClaimTemplates: [metadata: {name: data}]\n  template:\n")
	if !strings.Contains(got, `"volumes":[{"name":"data","emptyDir":{}}]`) {
		t.Errorf("got %s", got)
	}
}

func TestTheExamplesAreAccepted(t *testing.T) {
	for _, name := range []string{"own-consumer/scenario.yaml", "dapr/scenario.yaml", "dapr/mismatched.yaml"} {
		path := filepath.Join("..", "..", "examples", name)
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := scenarios.Parse(path, text, nil)
		if err == nil {
			err = app.Check(loaded)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoModelStandsInUnasked(t *testing.T) {
	loaded, err := load(t)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := loaded.Plan(&sim.Environment{}, scenarios.Options{}); err == nil || !strings.Contains(err.Error(), "no consumer: block") {
		t.Errorf("got %v", err)
	}
}
