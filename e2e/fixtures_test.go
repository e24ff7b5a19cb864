//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/kube"
)

// build compiles a main package of the module into dir, for the node, and returns the program's path.
func build(ctx context.Context, dir, pkg string) string {
	GinkgoHelper()
	path := filepath.Join(dir, filepath.Base(pkg))
	cmd := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", path, "./"+pkg)
	cmd.Dir, cmd.Env = "..", append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	return path
}

// archive wraps a program in an image, and saves that beside it as "docker save" would.
func archive(program string) (path string, img image.Image) {
	GinkgoHelper()
	img, err := image.FromBinary(program)
	Expect(err).NotTo(HaveOccurred())
	file, err := os.Create(program + ".tar")
	Expect(err).NotTo(HaveOccurred())
	Expect(img.WriteArchive(file)).To(Succeed())
	Expect(file.Close()).To(Succeed())
	return file.Name(), img
}

// load puts a program into the node, and returns its image's name there.
func load(ctx context.Context, program string) string {
	GinkgoHelper()
	path, _ := archive(program)
	ref, err := shared.LoadImage(ctx, path)
	Expect(err).NotTo(HaveOccurred())
	return ref
}

// install applies manifests in a namespace of their own, which goes when the spec or its container ends.
func install(ctx context.Context, namespace, manifests string) {
	GinkgoHelper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
	Expect(config.Client().Resources().Create(ctx, ns)).To(Succeed())
	DeferCleanup(func(ctx context.Context) {
		Expect(config.Client().Resources().Delete(ctx, ns)).To(Succeed())
		expectGone(ctx, namespace)
	})
	objects, err := kube.Decode([]byte(manifests))
	Expect(err).NotTo(HaveOccurred())
	Expect(shared.Apply(ctx, namespace, objects...)).To(Succeed())
}

// exampleFile returns a file of the example application, with each pair of texts replaced.
func exampleFile(name string, replacements ...string) string {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join("..", "examples", "own-consumer", name))
	Expect(err).NotTo(HaveOccurred())
	return strings.NewReplacer(replacements...).Replace(string(text))
}

func writeFile(dir, name, text string) string {
	GinkgoHelper()
	path := filepath.Join(dir, name)
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}
