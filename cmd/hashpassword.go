package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/turnout-edge/turnout/internal/base/passhash"
)

func (a *app) hashPasswordCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "hash-password",
		Short:   "Make the password_hash of a protected link",
		Long:    "Print an argon2id hash for a link's password_hash. The password is asked for, or read from standard input.",
		Example: "  turnout hash-password\n  turnout hash-password < password.txt",
		Args:    needs(0, 0, "no arguments, which would stay in the shell's history; it reads a prompt or standard input"),
		RunE: func(command *cobra.Command, _ []string) error {
			secret, err := a.readPassword(command.Context())
			if err := cmp.Or(err, passhash.CheckPassword(secret)); err != nil {
				return err
			}
			_, err = fmt.Fprintln(a.stdout, passhash.Hash(secret))
			return err
		},
	}
}

func (a *app) readPassword(ctx context.Context) (string, error) {
	if file, ok := a.stdin.(*os.File); ok && isTerminal(file) {
		secret, err := a.askUnseen(ctx, file, "Password: ")
		if err != nil || secret == "" {
			return "", err
		}
		again, err := a.askUnseen(ctx, file, "Again: ")
		if err == nil && again != secret {
			err = errors.New("the two passwords differ")
		}
		return secret, err
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, 2*passhash.MaxBytes))
	// Editors and shells add a line ending, and on Windows a byte order mark.
	line := strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\r")
	return strings.TrimPrefix(line, "\uFEFF"), err
}

// askUnseen reads a line without echo. It catches Ctrl-C, which would otherwise
// leave the terminal's echo off.
func (a *app) askUnseen(ctx context.Context, terminal *os.File, prompt string) (string, error) {
	fd := int(terminal.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	ctx, release := untilStopped(ctx)
	defer release()
	fmt.Fprint(a.stderr, prompt)
	defer fmt.Fprintln(a.stderr)
	var line []byte
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(fd)
		read <- err
	}()
	select {
	case err := <-read:
		return string(line), err
	case <-ctx.Done():
		return "", errors.Join(errors.New("interrupted"), term.Restore(fd, state))
	}
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
