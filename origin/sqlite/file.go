package sqlite

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"io/fs"
	"os"

	"github.com/turnout-edge/turnout/origin/store"
)

// openFiles remembers which files a database was opened on. Once one of them loses its name,
// SQLite goes on writing to it, and nobody will ever read that.
type openFiles map[string]os.FileInfo

func noteFiles(paths ...string) (files openFiles, err error) {
	files = openFiles{}
	for _, path := range paths {
		if files[path], err = os.Stat(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (files openFiles) intact() error {
	for path, opened := range files {
		if now, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, opened) {
			return store.ErrGone
		}
	}
	return nil
}

// checkedConnector opens no further connection to files that are gone, since that would mix two databases.
type checkedConnector struct {
	sqldriver.Connector
	check func() error
}

func (c checkedConnector) Connect(ctx context.Context) (sqldriver.Conn, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	return c.Connector.Connect(ctx)
}
