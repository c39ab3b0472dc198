package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/terdut-operator/terdut-operator/client/terdut"
	"github.com/terdut-operator/terdut-operator/internal/tools/credentials"
)

const (
	endpointVariable = "TERDUT_ENDPOINT"
	// There is no flag for the key, because a command line shows in the shell's history and the process list.
	apiKeyVariable = "TERDUT_API_KEY"
)

// connection holds the flags of the commands that talk to Terdut without a cluster.
type connection struct {
	endpoint string
	files    credentials.Files
}

func (c *connection) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.endpoint, "endpoint", os.Getenv(endpointVariable), "the server's `URL`, such as https://terdut.example.com")
	cmd.Flags().Lookup("endpoint").DefValue = "$" + endpointVariable // Its value may hold a password.
	cmd.Flags().StringVar(&c.files.CA, "ca-file", "", "a `file` of certificates to trust beside the system's")
	cmd.Flags().StringVar(&c.files.Cert, "cert-file", "", "a `file` with a client certificate")
	cmd.Flags().StringVar(&c.files.Key, "key-file", "", "the `file` with that certificate's private key")
	cmd.Flags().StringVar(&c.files.Headers, "headers-file", "", "a `file` of headers for a proxy, with one Name: value on each line")
	cmd.MarkFlagsRequiredTogether("cert-file", "key-file")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	completeWith(cmd, "endpoint")
}

// completeWith offers the values for a flag, and no file names.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *connection) config() (terdut.Config, error) {
	config := terdut.Config{Endpoint: c.endpoint, APIKey: os.Getenv(apiKeyVariable), Patient: true}
	if c.endpoint == "" {
		return config, fmt.Errorf("give the server's URL, such as https://terdut.example.com, with --endpoint or in %s", endpointVariable)
	}
	if strings.TrimSpace(config.APIKey) == "" {
		return config, fmt.Errorf("put a Terdut API key in the environment variable %s", apiKeyVariable)
	}
	err := c.files.AddTo(&config)
	return config, err
}

func (c *connection) client() (*terdut.Client, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	return terdut.New(config)
}

// explain adds to a client's error the flag or the variable that can put it right.
func (c *connection) explain(err error) error {
	failure, _ := errors.AsType[*terdut.Error](err)
	switch {
	case errors.Is(err, terdut.ErrBadWebhook):
		return fmt.Errorf("%s: %w", webhookVariable, err)
	case failure != nil && failure.Route == terdut.WebhookRoute().Pattern:
		return fmt.Errorf("%w\nCheck %s, and that it can be reached from here", err, webhookVariable)
	case failure != nil && failure.FromProxy:
		return fmt.Errorf("%w\nThis answer is a proxy's, not Terdut's. Check HTTPS_PROXY. "+
			"If a proxy is in front of Terdut, it must let /healthz and /api through; "+
			"--headers-file can give it credentials", err)
	case errors.Is(err, terdut.ErrBadEndpoint):
		return fmt.Errorf("--endpoint or %s: %w", endpointVariable, err)
	case errors.Is(err, terdut.ErrBadCert):
		return fmt.Errorf("--cert-file and --key-file: %w", err)
	case errors.Is(err, terdut.ErrBadHeader):
		return fmt.Errorf("--headers-file: %w", err)
	case errors.Is(err, terdut.ErrBadCA):
		return fmt.Errorf("--ca-file %s: %w; it should be text with each certificate "+
			"between -----BEGIN CERTIFICATE----- and -----END CERTIFICATE-----", c.files.CA, err)
	case errors.Is(err, terdut.ErrBadAPIKey), terdut.KindOf(err) == terdut.Unauthorized:
		return fmt.Errorf("%w\nCheck %s", err, apiKeyVariable)
	case terdut.KindOf(err) == terdut.Unreachable:
		return fmt.Errorf("%w\nCheck --endpoint or %s and, if the certificate is from a private CA, --ca-file", err, endpointVariable)
	case terdut.KindOf(err) == terdut.Absent, terdut.KindOf(err) == terdut.Malformed:
		return fmt.Errorf("%w\nCheck that --endpoint or %s is Terdut's base URL; `terdut-operator check` shows more", err, endpointVariable)
	default:
		return err
	}
}
