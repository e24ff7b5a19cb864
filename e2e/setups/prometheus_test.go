//go:build integration && setups

package setups

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const renderer = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: renderer}
spec:
  replicas: 3
  selector: {matchLabels: {app: renderer}}
  template:
    metadata: {labels: {app: renderer}}
    spec: {containers: [{name: renderer, image: none}]}`

// Both examples' queries come to 20.
const rendererMetrics = `jobs_waiting{size="small"} 12
jobs_waiting{size="large"} 8
oldest_job_age_seconds{size="small"} 3
oldest_job_age_seconds{size="large"} 20
`

// deployRenderer puts three ready replicas under an example's object, with a real Prometheus to ask.
func deployRenderer(t *testing.T, c cluster, object string) *deployment {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, rendererMetrics) }))
	t.Cleanup(target.Close)
	dir := t.TempDir()
	config := fmt.Appendf(nil, "scrape_configs: [{job_name: renderer, scrape_interval: 2s, static_configs: [{targets: [%q]}]}]", target.Listener.Addr())
	expecting(t).Expect(os.WriteFile(filepath.Join(dir, "config.yml"), config, 0o600)).To(Succeed())
	url := serve(t, "/-/ready", "prometheus", "--web.listen-address=127.0.0.1:$PORT",
		"--config.file="+filepath.Join(dir, "config.yml"), "--storage.tsdb.path="+filepath.Join(dir, "data"))

	d := c.deploy(t, "renderer", renderer)
	d.Expect(d.replicas()).To(Equal(3))
	c.deploy(t, "renderer", written(t, object, "http://prometheus.example:9090", url))
	return d
}

func averageValueOnPrometheus(t *testing.T, c cluster) {
	d := deployRenderer(t, c, "metric-types/average-value-object.yaml")
	d.Eventually(d.replicas).Should(Equal(4))
	d.Consistently(d.replicas, 35*time.Second).Should(Equal(4), "two more syncs")
}

func valueOnPrometheus(t *testing.T, c cluster) {
	d := deployRenderer(t, c, "metric-types/value-object.yaml")
	d.Eventually(d.replicas).Should(Equal(12))
	d.Expect(d.counts).To(Equal([]int{3, 6, 12}))
}
