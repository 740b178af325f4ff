package cmd

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/runtime"
)

func (a *app) evalCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "eval PATH /slug?query",
		Short: "Show where one request goes, and why",
		Example: "  turnout eval links.yaml /app --given os=ios --given country=DE\n" +
			"  turnout eval links.yaml https://go.example.com/app -H 'Accept-Language: de' --ip 81.2.69.142",
		Args: needs(2, -1, "a link file or folder, and a path such as /app or a whole URL"),
	}
	flags := command.Flags()
	given := flags.StringArray("given", nil, "pin a variable, as `NAME=VALUE`; repeatable")
	headers := flags.StringArrayP("header", "H", nil, "send a header, as `'Name: value'`; repeatable")
	ip := flags.String("ip", "", "the visitor's `ADDRESS`")
	pop := flags.String("pop", "", "the `NAME` of the point of presence that answers")
	settings(command, "pop")
	asJSON := flags.Bool("json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		paths := args[:len(args)-1]
		test := rules.Test{Request: targetOf(args[len(args)-1])}
		test.Request.IP = *ip
		if test.Given, err = splitPairs("--given", *given, "="); err != nil {
			return err
		}
		if test.Request.Headers, err = splitPairs("-H", *headers, ":"); err != nil {
			return err
		}
		return a.withHost(command.Context(),
			func(host *runtime.Host) error { return a.eval(host, paths, &test, *pop, *asJSON) })
	}
	return a.evaluates(command)
}

func (a *app) eval(host *runtime.Host, paths []string, test *rules.Test, pop string, asJSON bool) error {
	request, err := host.Compiler.Request(test)
	if err != nil {
		return usagef("%v", err)
	}
	set, err := linkfile.Loader{Compiler: host.Compiler}.Load(paths...)
	if err != nil {
		return err
	}
	request.Now = time.Now()
	request.POP = pop
	if request.Host == "" {
		request.Host = onlyDomain(set)
	}
	decision, steps := host.Compiler.NewEvaluator().Explain(set.Table, request)
	if err := report.Evaluation(a.stdout, set.Table, request, decision, steps, asJSON); err != nil {
		return err
	}
	if request.Host == "" && decision.Link == nil && hasDomains(set) {
		a.log.Info("the links are on several domains; to reach one, give a whole URL")
	}
	return decision.Err
}

// targetOf takes /slug, a whole URL, or either without its beginning.
func targetOf(text string) rules.TestRequest {
	path, _, _ := strings.Cut(text, "?")
	switch first, _, more := strings.Cut(path, "/"); {
	case first == "" || strings.HasPrefix(path[len(first):], "//") && strings.HasSuffix(first, ":"):
	case more && strings.Contains(first, "."):
		text = "https://" + text
	default:
		text = "/" + text
	}
	return rules.TestRequest{Path: text}
}

// onlyDomain returns the domain that a bare path must mean, or "" if the links
// have none or several.
func onlyDomain(set *linkfile.Set) string {
	only := ""
	for _, entry := range set.Entries {
		switch domain := entry.Link.Domain(); {
		case domain == "" || domain == only:
		case only != "":
			return ""
		default:
			only = domain
		}
	}
	return only
}

func hasDomains(set *linkfile.Set) bool {
	return slices.ContainsFunc(set.Entries, func(e *linkfile.Entry) bool { return e.Link.Domain() != "" })
}

func splitPairs(flag string, written []string, separator string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range written {
		name, value, ok := strings.Cut(pair, separator)
		if !ok || name == "" {
			return nil, usagef("%s %q: write NAME%sVALUE", flag, pair, separator)
		}
		pairs[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return pairs, nil
}
