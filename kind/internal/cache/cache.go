// Package cache is the folder that keeps builds and kubeconfigs between runs, and the locks that let processes share it.
package cache

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/lagrig/lagrig/kind/internal/step"
)

// Dir creates and returns a folder below $LAGRIG_CACHE, or else below lagrig/ in the user's cache folder.
func Dir(elem ...string) (string, error) {
	root := os.Getenv("LAGRIG_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w: set LAGRIG_CACHE to a folder", err)
		}
		root = filepath.Join(user, "lagrig")
	}
	dir, err := filepath.Abs(filepath.Join(root, filepath.Join(elem...)))
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// Locked runs work while no one else holds the lock of that name. The kernel releases a lock when its holder dies,
// so none is ever stale.
func Locked(ctx context.Context, log *step.Log, name string, work func() error) error {
	dir, err := Dir("locks")
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, name))
	defer lock.Close()

	notice := time.AfterFunc(3*time.Second, func() { log.Printf("waiting for another run that is setting up %s", name) })
	_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	notice.Stop()
	if err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return work()
}
