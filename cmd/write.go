package cmd

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/apply"
	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/runtime"
)

const originTimeout = 30 * time.Second

// originClient adds the flags that reach an origin, and returns what uses them.
func originClient(command *cobra.Command, timeoutUsage string) func() (*client.Client, error) {
	var config client.Config
	flags := command.Flags()
	flags.StringVar(&config.URL, "origin", "http://127.0.0.1:8090", "the origin's `URL`")
	flags.StringVar(&config.Token, "token", "", "the origin's `TOKEN`")
	flags.StringVar(&config.CA, "origin-ca", "", "a PEM `FILE` of the authority behind an https:// origin")
	flags.DurationVar(&config.Silence, "timeout", originTimeout,
		"how long to wait for an origin that answers nothing"+timeoutUsage)
	settings(command, "origin", "origin-ca")
	secretSettings(command, "token")
	return func() (*client.Client, error) {
		if config.Silence <= 0 {
			return nil, usagef("--timeout is above zero")
		}
		origin, err := client.New(config)
		if err != nil {
			return nil, usagef("%v", err)
		}
		return origin, nil
	}
}

// writeFlags are the flags of the commands that change an origin's links.
type writeFlags struct {
	command *cobra.Command
	connect func() (*client.Client, error)
	api.Write
	wait, yes           bool
	maxDeletes, minPOPs int
}

// addWaitFlags declares the flags that every write has.
func addWaitFlags(command *cobra.Command) *writeFlags {
	w := &writeFlags{command: command, connect: originClient(command, ", and with --wait for the POPs")}
	flags := command.Flags()
	flags.StringVarP(&w.Message, "message", "m", "", "the `TEXT` that turnout log shows with the revision")
	flags.BoolVar(&w.wait, "wait", false, "return only once every POP serves the change")
	flags.IntVar(&w.minPOPs, "min-pops", 0, "wait, and fail unless at least `N` POPs serve the change")
	return w
}

// addWriteFlags declares those of a write of many links.
func addWriteFlags(command *cobra.Command, forceUsage string) *writeFlags {
	w := addWaitFlags(command)
	flags := command.Flags()
	flags.BoolVar(&w.DryRun, "dry-run", false, "show the plan and its effect on visitors, and store nothing")
	flags.BoolVar(&w.Force, "force", false, forceUsage)
	flags.IntVar(&w.maxDeletes, "max-deletes", 0, "allow up to `N` links to be deleted, and refuse more")
	flags.BoolVarP(&w.yes, "yes", "y", false, "allow any number of links to be deleted, without a question")
	return w
}

// write runs change, which returns the revision that it made, and then waits for the POPs if asked to.
func (a *app) write(ctx context.Context, w *writeFlags, change func(*apply.Job) (int64, error)) error {
	if w.maxDeletes < 0 || w.minPOPs < 0 {
		return usagef("--max-deletes and --min-pops are 0 or more")
	}
	origin, err := w.connect()
	if err != nil {
		return err
	}
	defer origin.Close()
	job := &apply.Job{Origin: origin, Write: w.Write, Out: a.stdout, Progress: a.stderr}
	flags := w.command.Flags()
	switch {
	case flags.Changed("max-deletes"):
		job.MaxDeletes = &w.maxDeletes
	case w.yes || w.DryRun && a.atTerminal():
		job.MaxDeletes = new(apply.AnyDeletes)
	case a.atTerminal():
		job.Ask = a.ask
	}
	var waiter *apply.Waiter
	if (w.wait || w.minPOPs > 0) && !w.DryRun {
		timeout, _ := flags.GetDuration("timeout") // originClient declared it
		waiter = &apply.Waiter{Origin: origin, Out: a.stdout, Timeout: timeout, MinPOPs: w.minPOPs}
		if err := waiter.Begin(ctx); err != nil {
			return err
		}
	}
	return a.withHost(ctx, func(host *runtime.Host) error {
		job.Compiler = host.Compiler
		revision, err := change(job)
		if err != nil || waiter == nil {
			return err
		}
		return waiter.Wait(ctx, revision)
	})
}

// atTerminal reports whether someone can see a question and answer it.
func (a *app) atTerminal() bool {
	input, ok := a.stdin.(*os.File)
	return ok && isTerminal(input) && isTerminal(a.stderr)
}

func (a *app) ask(question string) bool {
	fmt.Fprintf(a.stderr, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n') // no answer is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
