package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/clicks/clickhouse"
	"github.com/turnout-edge/turnout/clicks/ingest"
	"github.com/turnout-edge/turnout/clicks/kafkaclient"
	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/runtime/admin"
)

const (
	clickHouseUsage   = "ClickHouse's HTTP `URL`: http://[USER:PASSWORD@]HOST:8123[/DATABASE]"
	repeatWindowUsage = "mark a visitor's click on a link this soon after their last; 0 marks none"
)

type ingestFlags struct {
	kafka, group, clickHouse, admin string
	retention                       string
	repeatWindow                    time.Duration
	asnDB, anonymousDB              string
	hostingASNs                     []uint
}

func (a *app) ingestCommand() *cobra.Command {
	var f ingestFlags
	command := &cobra.Command{
		Use:   "ingest --kafka URL --clickhouse URL | ingest --origin URL FILE...",
		Short: "Move clicks from Kafka to ClickHouse, or from files to an origin",
		Long: "Move clicks from Kafka to ClickHouse, counting each once. Run several to share the partitions.\n" +
			"With FILE, add click files to an origin's click store. Doing that twice changes nothing.\n" +
			"Each flag is also TURNOUT_<FLAG>, and a key in the --config file.",
		Example: "  turnout ingest --kafka kafka://localhost:9092/clicks.raw --clickhouse http://localhost:8123\n" +
			"  turnout ingest --origin https://origin.example.com --token-file token clicks.jsonl*",
		// This runs before settings apply, since the environment may be for both.
		Args: func(command *cobra.Command, files []string) error {
			if len(files) == 0 && given(command.Flags(), "origin") {
				return errors.New("name the click files for --origin")
			}
			if len(files) > 0 && (given(command.Flags(), "kafka") || given(command.Flags(), "clickhouse")) {
				return errors.New("click files go to an --origin, without --kafka or --clickhouse")
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.kafka, "kafka", "", "the topic's `URL`: kafka://HOST:PORT[,...]/TOPIC")
	flags.StringVar(&f.group, "group", "turnout-ingest", "the `NAME` of the consumer group")
	flags.StringVar(&f.clickHouse, "clickhouse", "", clickHouseUsage)
	flags.StringVar(&f.admin, "admin", "127.0.0.1:8101", "the `ADDRESS` for health, readiness and metrics")
	flags.StringVar(&f.retention, "retention", "0", "delete clicks past this `AGE`, such as 90d; 0 keeps them")
	flags.DurationVar(&f.repeatWindow, "repeat-window", quality.DefaultWindow, repeatWindowUsage)
	flags.StringVar(&f.asnDB, "asn-db", "", "a MaxMind-format ASN `FILE`, to mark hosting networks")
	flags.StringVar(&f.anonymousDB, "anonymous-db", "",
		"a MaxMind-format anonymous-IP `FILE`, to mark VPNs, proxies, Tor and hosting")
	flags.UintSliceVar(&f.hostingASNs, "hosting-asn", nil,
		"a `NUMBER` of a hosting network, beside the large ones built in; repeatable")
	secretSettings(command, "kafka", "clickhouse")
	serverSettings(command)
	connect := originClient(command, "")
	command.RunE = func(command *cobra.Command, files []string) error {
		if len(files) > 0 {
			return a.ingestFiles(command.Context(), connect, files)
		}
		return a.ingest(command.Context(), f)
	}
	return command
}

func (f ingestFlags) options() (options ingest.Options, err error) {
	if f.kafka == "" || f.clickHouse == "" || f.group == "" {
		return options, usagef("ingest needs --kafka and --clickhouse, and a --group that is not empty")
	}
	if options.Kafka, err = kafkaclient.Parse(f.kafka); err != nil {
		return options, usagef("--kafka: %v", err)
	}
	if options.ClickHouse, err = clickhouse.New(f.clickHouse); err != nil {
		return options, usagef("--clickhouse: %v", err)
	}
	// The least is a day, so that 6m, meant as months, deletes nothing.
	var ok bool
	options.Retention, ok = timetext.ParseAge(f.retention)
	if !ok || options.Retention != 0 && options.Retention < 24*time.Hour {
		return options, usagef("--retention: write an age of a day or more, such as 90d or 52w, or 0 to keep every click")
	}
	if f.repeatWindow < 0 {
		return options, usagef("--repeat-window cannot be negative")
	}
	options.Group = f.group
	options.Marker.Repeats = quality.NewRepeats(f.repeatWindow)
	options.Marker.Networks, err = quality.OpenNetworks(f.asnDB, f.anonymousDB,
		append(f.hostingASNs, quality.HostingASNs...))
	return options, err
}

func (a *app) ingest(ctx context.Context, f ingestFlags) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	running, release := untilStopped(ctx)
	defer release()
	context.AfterFunc(running, release)

	registry := admin.NewRegistry()
	options.Log = a.log
	options.Metrics = registry
	ingester := ingest.New(options)
	if f.admin != "" {
		port, err := admin.Listen(ctx, f.admin, admin.NewMux(registry, ingester.Readiness))
		if err != nil {
			return err
		}
		defer port.Close()
		f.admin = port.Addr()
	}
	a.log.Info("ingesting", "topic", options.Kafka.Topic, "group", f.group, "database", options.ClickHouse.Database,
		"admin", f.admin)
	if err := ingester.Run(running); err != nil {
		return fmt.Errorf("ingest: %w", err)
	}
	return nil
}
