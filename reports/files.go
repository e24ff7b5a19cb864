package reports

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
)

// file is a path and the way to fill it.
type file struct {
	path  string
	write func(io.Writer) error
}

func textFile(path, text string) file {
	return file{path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}

// writeAll fills every file under a temporary name, and renames them only when all have reached the disk.
func writeAll(files []file) (err error) {
	pending := make([]*renameio.PendingFile, len(files))
	defer func() {
		for _, p := range pending {
			if p != nil {
				err = errors.Join(err, p.Cleanup())
			}
		}
		err = exit.Environment.Wrap(err)
	}()

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 2) // Some will be waiting for the disk.
	for i, f := range files {
		group.Go(func() (err error) {
			if pending[i], err = f.stage(); err != nil {
				return fmt.Errorf("write %s: %w", f.path, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, p := range pending {
		if err := p.CloseAtomicallyReplace(); err != nil {
			return fmt.Errorf("write %s: %w", files[i].path, err)
		}
	}
	return nil
}

// stage writes the file beside its place. The caller cleans up what it returns, even with an error.
func (f file) stage() (*renameio.PendingFile, error) {
	dir := filepath.Dir(f.path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	pending, err := renameio.NewPendingFile(f.path, renameio.WithTempDir(dir), renameio.WithPermissions(0o666))
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewWriterSize(pending, 64<<10)
	if err := f.write(buffer); err != nil {
		return pending, err
	}
	if err := buffer.Flush(); err != nil {
		return pending, err
	}
	return pending, pending.Sync()
}
