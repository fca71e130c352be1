package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/internal/service"
	"github.com/unsway/unsway/server"
)

func newServeCommand() *cobra.Command {
	var (
		f           = serviceFlags{listen: "127.0.0.1:8787", maxBody: service.ServerMaxBody, maxQueue: service.ServerMaxQueue}
		rulesFile   string
		trustedKeys []string
	)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the gate over HTTP",
		Long: `Serve answers POST /v1/decide, which takes a case of "unsway decide", POST /v1/check,
which takes a conversation of "unsway check", and POST /v1/systemone, which stands in
for a Jev-like decision model. POST /v1/judge has the judges of "unsway judge".
/openapi.yaml lists every route.

If $UNSWAY_TOKEN is set, clients must send it as a bearer token. Listening beyond
loopback needs it. On SIGTERM or Ctrl-C the accepted requests are finished first;
a second signal ends the server at once.`,
		Example: "  unsway serve --model granite3.3:2b --listen 127.0.0.1:8787",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			rules, err := readRules(rulesFile)
			if err != nil {
				return err
			}
			return f.run(cmd, func(p serviceParts) (handler, error) {
				return server.New(p.gate, &server.Options{
					Token: p.token, Model: p.model, TrustedKeys: trustedKeys, Rules: rules, Writer: p.writer,
					Agent: p.agent, TrustSystemMessages: f.guard.TrustSystemMessages, OnTools: f.guard.toolsOffered,
					MaxBody: f.maxBody, MaxActive: f.maxActive, MaxQueue: p.maxQueue, Timeout: f.timeout,
					Ready: p.ready, Metrics: p.metrics, MeterProvider: p.meters,
				})
			})
		},
	}
	cmd.Flags().StringVar(&rulesFile, "rules", "", "JSON `file` with the cautious side of /v1/systemone questions, by name")
	cmd.Flags().StringSliceVar(&trustedKeys, "trusted-keys", nil, "top-level `keys` of a /v1/systemone state that are trusted")
	f.register(cmd)
	hideApproval(cmd)
	return cmd
}

func readRules(path string) (map[string]server.QuestionRule, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rules, err := server.ReadRules(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rules, nil
}
