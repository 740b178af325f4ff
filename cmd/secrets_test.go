package cmd

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules/stdvars"
	"github.com/turnout-edge/turnout/runtime"
)

func TestAPluginsSecretComesFromAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte("\ufefffrom the file\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, flag, variable, value string
		args                        []string
		want, wantError             string
	}{
		{name: "by flag", flag: "api-key", args: []string{"--api-key-file", file}, want: "from the file"},
		{name: "by variable", flag: "api-key", variable: "TURNOUT_API_KEY_FILE", value: file, want: "from the file"},
		{
			name: "the file's flag beats the variable", flag: "api-key", variable: "TURNOUT_API_KEY", value: "other",
			args: []string{"--api-key-file", file}, want: "from the file",
		},
		{
			name: "the flag beats the file's variable", flag: "api-key", variable: "TURNOUT_API_KEY_FILE", value: file,
			args: []string{"--api-key", "typed"}, want: "typed",
		},
		{name: "both", args: []string{"--api-key", "typed", "--api-key-file", file}, wantError: "not both"},
		{name: "not marked", args: []string{"--region-file", file}, wantError: "unknown flag"},
		{name: "secret by its name", flag: "db", args: []string{"--db-file", file}, want: "from the file"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			values := map[string]*string{}
			plugin := runtime.Plugin{
				Name:     "device",
				Provider: stdvars.Devices{},
			} // it has a Provider, so vars takes its flags
			plugin.Flags = func(flags *flag.FlagSet) {
				for _, name := range []string{"api-key", "region", "db"} {
					if values[name] == nil {
						values[name] = new(string)
					}
					flags.StringVar(values[name], name, "", "")
				}
				runtime.MarkSecret(flags, "api-key")
			}
			var stderr strings.Builder
			a := &app{plugins: []runtime.Plugin{plugin}, stdout: io.Discard, stderr: &stderr}
			code := a.run(t.Context(), append([]string{"vars"}, c.args...))
			if c.wantError != "" {
				if code != exitUsage || !strings.Contains(stderr.String(), c.wantError) {
					t.Errorf("got exit code %d and %q, want a usage error with %q", code, &stderr, c.wantError)
				}
			} else if got := *values[c.flag]; code != 0 || got != c.want {
				t.Errorf("got %q, exit code %d and %q; want %q", got, code, &stderr, c.want)
			}
		})
	}
}
