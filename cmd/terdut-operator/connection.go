package main

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// The key is no flag, because a command line shows in the shell's history and the process list.
const apiKeyVariable = "TERDUT_API_KEY"

// connection holds the flags of the commands that talk to Terdut without a cluster.
type connection struct {
	endpoint string
	caFile   string
}

func (c *connection) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.endpoint, "endpoint", "", "the server's `URL`, such as https://terdut.example.com (required)")
	cmd.Flags().StringVar(&c.caFile, "ca-file", "", "a `file` of certificates to trust beside the system's")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	completeWith(cmd, "endpoint")
}

// completeWith offers the values for a flag, and no file names.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *connection) config() (terdut.Config, error) {
	config := terdut.Config{Endpoint: c.endpoint, APIKey: os.Getenv(apiKeyVariable)}
	if c.endpoint == "" {
		return config, errors.New("give the server's URL with --endpoint, such as --endpoint https://terdut.example.com")
	}
	if strings.TrimSpace(config.APIKey) == "" {
		return config, fmt.Errorf("put a Terdut API key in the environment variable %s", apiKeyVariable)
	}
	if c.caFile == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(c.caFile)
	if err != nil {
		return config, fmt.Errorf("--ca-file: %w", err)
	}
	if len(certificates) == 0 {
		return config, fmt.Errorf("--ca-file: %s is empty", c.caFile)
	}
	// Windows and browsers save a certificate in binary form by default.
	if _, err := x509.ParseCertificate(certificates); err == nil {
		certificates = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificates})
	}
	config.CAPEM = certificates
	return config, nil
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
		return fmt.Errorf("%w\nThis answer is a proxy's, not Terdut's. Check HTTPS_PROXY, and that any proxy in front of Terdut lets /healthz and /api through", err)
	case errors.Is(err, terdut.ErrBadEndpoint):
		return fmt.Errorf("--endpoint: %w", err)
	case errors.Is(err, terdut.ErrBadCA):
		return fmt.Errorf("--ca-file %s: %w; it should be text with each certificate between -----BEGIN CERTIFICATE----- and -----END CERTIFICATE-----", c.caFile, err)
	case errors.Is(err, terdut.ErrBadAPIKey), terdut.KindOf(err) == terdut.Unauthorized:
		return fmt.Errorf("%w\nCheck %s", err, apiKeyVariable)
	case terdut.KindOf(err) == terdut.Unreachable:
		return fmt.Errorf("%w\nCheck --endpoint and, if the certificate is from a private CA, --ca-file", err)
	case terdut.KindOf(err) == terdut.Absent, terdut.KindOf(err) == terdut.Malformed:
		return fmt.Errorf("%w\nCheck that --endpoint is Terdut's base URL; `terdut-operator check` shows more", err)
	default:
		return err
	}
}
