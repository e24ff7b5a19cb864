package program

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

// publish makes a module proxy with one version of lagrig the only one that go knows.
func publish(t *testing.T, version string) {
	g, goMod := NewWithT(t), []byte("module "+module+"\n")
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	file, err := writer.Create(module + "@" + version + "/go.mod")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(file.Write(goMod)).To(Equal(len(goMod)))
	g.Expect(writer.Close()).To(Succeed())

	proxy, stem := t.TempDir(), module+"/@v/"+version
	g.Expect(os.CopyFS(proxy, fstest.MapFS{
		stem + ".info": {Data: []byte(`{"Version": "` + version + `"}`)},
		stem + ".mod":  {Data: goMod},
		stem + ".zip":  {Data: archive.Bytes()},
	})).To(Succeed())
	t.Setenv("GOPROXY", "file://"+proxy)
	t.Setenv("GONOPROXY", "none")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
}

func TestSourceIsTheInstalledVersionOrElseTheCheckout(t *testing.T) {
	g, built := NewWithT(t), debug.Module{Path: module, Version: "v1.2.3"}
	checkout, err := filepath.Abs("../..")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(findSource(t.Context(), built)).To(Equal(checkout))

	publish(t, built.Version)
	installed := built
	installed.Sum = "h1:any"
	g.Expect(findSource(t.Context(), installed)).To(And(BeADirectory(), HaveSuffix("lagrig@v1.2.3")))
	installed.Version = "v1.2.4"
	g.Expect(findSource(t.Context(), installed)).Error().To(MatchError(ContainSubstring("v1.2.4")))

	t.Chdir(t.TempDir())
	g.Expect(findSource(t.Context(), built)).Error().To(MatchError(errNoSource))
}
