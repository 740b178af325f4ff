package cmd

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnout-edge/turnout/console/qr"
	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules"
)

const maxQRPixels = 8192

type qrOptions struct {
	output, base  string
	size          int
	format, level *choice
}

func (a *app) qrCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "qr URL | qr PATH... /slug",
		Short: "Draw a link's QR code: in the terminal, or as PNG or SVG",
		Long:  "Draw the QR code of a URL. Given link files, it first makes sure that the link exists.",
		Example: "  turnout qr https://go.example.com/app\n" +
			"  turnout qr links.yaml '/app?utm_source=poster' -o app.svg",
		Args: needs(1, -1, "a whole URL, or a link file or folder and a path such as /app"),
	}
	var o qrOptions
	flags := command.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "write a `FILE`, in the format of its extension: .png, .svg or .txt")
	flags.StringVar(&o.base, "base", "",
		"the `URL` at which the link files are served (default: https:// and their domain)")
	flags.IntVar(&o.size, "size", 1024, "the width and height of a PNG or SVG, in `PIXELS`")
	o.format = choiceFlag(command, "format", "the format, whatever the extension", "terminal", "png", "svg")
	o.level = choiceFlag(command, "level", "error correction: l survives 7% damage, m 15%, q 25% and h 30%", "m", "l",
		"q", "h")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if o.output == "-" {
			o.output = ""
		}
		if o.output != "" && !flags.Changed("format") {
			formats := map[string]string{".png": "png", ".svg": "svg", ".txt": "terminal"}
			o.format.value = formats[strings.ToLower(filepath.Ext(o.output))]
			if o.format.value == "" {
				return usagef("--output %s: end the name in .png, .svg or .txt, or give --format", o.output)
			}
		}
		switch {
		case o.size < 1 || o.size > maxQRPixels:
			return usagef("--size is from 1 to %d pixels", maxQRPixels)
		case o.format.value == "png" && o.output == "" && isTerminal(a.stdout):
			return usagef("a PNG would garble the terminal; give --output FILE")
		case len(args) == 1 && o.base != "":
			return usagef("--base goes with a link file and a path; a whole URL needs none")
		}
		return a.qr(args[:len(args)-1], args[len(args)-1], o)
	}
	return command
}

func (a *app) qr(paths []string, target string, o qrOptions) (err error) {
	if len(paths) > 0 {
		if target, err = a.linkURL(paths, target, o.base); err != nil {
			return err
		}
	}
	address, err := qr.Address(target)
	if err != nil {
		return usagef("%v", err)
	}
	code, err := qr.Encode(address, qr.Level(o.level.value))
	if err != nil {
		return err
	}
	var drawing []byte
	switch o.format.value {
	case "png":
		if drawing, err = code.PNG(o.size); err != nil {
			return usagef("--size: %v", err)
		}
	case "svg":
		drawing = code.SVG(o.size)
	default:
		drawing = code.Text(o.output == "" && isTerminal(a.stdout) && os.Getenv("NO_COLOR") == "")
	}
	if o.output == "" {
		_, err = a.stdout.Write(drawing)
	} else {
		err = os.WriteFile(o.output, drawing, 0o644) //nolint:gosec // it is made to be published
	}
	if err == nil {
		fmt.Fprintln(a.stderr, address)
	}
	return err
}

// linkURL returns the public URL of a link in these files. It goes by name, and only
// warns of a link that is not live, because codes are printed before their links start.
func (a *app) linkURL(paths []string, target, base string) (string, error) {
	set, err := a.load(paths)
	if err != nil {
		return "", err
	}
	target = targetOf(target).Path
	if strings.HasPrefix(target, "/") {
		if domain := onlyDomain(set); base == "" && domain != "" {
			base = "https://" + domain
		}
		if _, err := qr.Address(base); err != nil {
			return "", usagef("say where the link is served with a whole URL, as in --base https://go.example.com")
		}
		target = strings.TrimSuffix(base, "/") + target
	}
	address, err := url.Parse(target)
	if err != nil {
		return "", usagef("%v", err)
	}
	host := rules.CanonicalHost(address.Host)
	slug := strings.TrimPrefix(address.Path, "/")
	var link *rules.Link
	var known []string
	for _, entry := range set.Entries {
		for _, name := range entry.Link.Names() {
			if domain := entry.Link.Domain(); (domain == "" || domain == host) && name.Slug != rules.NotFoundSlug {
				known = append(known, strings.TrimPrefix(name.Slug, "/"))
				// The host's own link wins over one for any host.
				if known[len(known)-1] == slug && (link == nil || domain != "") {
					link = entry.Link
				}
			}
		}
	}
	if link == nil {
		return "", fmt.Errorf("%s has no link %q%s", host, slug, suggest.Hint(slug, known))
	}
	if warning := qr.Warning(link, time.Now()); warning != "" {
		fmt.Fprintln(a.stderr, "turnout: warning:", warning)
	}
	return target, nil
}
