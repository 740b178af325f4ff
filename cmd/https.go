package cmd

import (
	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/certs"
)

func httpsFlags(flags *pflag.FlagSet, https *runtime.HTTPS) {
	flags.StringVar(&https.Listen, "https", "",
		"also serve HTTPS at this `ADDRESS`, such as :443; each domain that has links gets a certificate")
	flags.StringSliceVar(&https.Domains, "https-domain", nil,
		"a further `NAME` that gets a certificate, for links without a domain; repeatable")
	flags.StringVar(&https.Folder, "certs", "certs", "the `DIR` that keeps certificates and their keys")
	flags.StringVar(&https.Email, "acme-email", "", "the `ADDRESS` of your account with the issuer of certificates")
	flags.StringVar(&https.Directory, "acme-directory", certs.LetsEncrypt,
		"the `URL` of the issuer, whose terms of service --https accepts")
	flags.StringVar(&https.CertFile, "tls-cert", "", "serve HTTPS with this PEM certificate `FILE`, and order none")
	flags.StringVar(&https.KeyFile, "tls-key", "", "the PEM `FILE` of its key")
}
