package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unsway/unsway/server"
	"github.com/unsway/unsway/telemetry"
)

type serveFlags struct {
	common commonFlags
	log    logFlags
	listen string
	rules  string
	server server.Options
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the gate over HTTP",
		Long: `Serve answers POST /v1/decide, which takes a case of "unsway decide", and
POST /v1/systemone, which stands in for a Jev-like decision model. It also serves
/healthz, /readyz, /metrics and /openapi.yaml.

If $UNSWAY_TOKEN is set, clients must send it as a bearer token. Listening beyond
loopback needs it. On SIGTERM or Ctrl-C the accepted requests are finished first;
a second signal ends the server at once.`,
		Example: "  unsway serve --model granite3.3:2b --listen 127.0.0.1:8787",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8787", "`address` to listen on")
	flags.StringVar(&f.rules, "rules", "", "JSON `file` with the cautious side of /v1/systemone questions, by name")
	flags.StringSliceVar(&f.server.TrustedKeys, "trusted-keys", nil, "top-level `keys` of a /v1/systemone state that are trusted")
	flags.Int64Var(&f.server.MaxBody, "max-body", server.DefaultMaxBody, "largest request in `bytes`")
	flags.IntVar(&f.server.MaxActive, "max-active", server.DefaultMaxActive, "requests to decide at a time")
	flags.IntVar(&f.server.MaxQueue, "max-queue", server.DefaultMaxQueue, "further requests that may wait; the rest get 429")
	flags.DurationVar(&f.server.Timeout, "timeout", server.DefaultTimeout, "time limit for a request, its waiting included")
	f.log.register(cmd)
	f.common.register(cmd)
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) (err error) {
	opts, err := f.serverOptions()
	if err != nil {
		return err
	}
	s, err := f.common.open(cmd)
	if err != nil {
		return err
	}
	defer s.close()
	exporters, err := newExporters(cmd.Context())
	if err != nil {
		return err
	}
	defer exporters.close()
	recorder, err := telemetry.New(&exporters.Options)
	if err != nil {
		return err
	}
	s.useDecider(recorder.Decider(s.decider))
	s.options.Observe = recorder.Observe
	closeLog, err := f.log.attach(cmd, s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeLog()) }()
	g, err := s.newGate()
	if err != nil {
		return err
	}

	opts.Model, opts.Metrics, opts.MeterProvider = s.model, exporters.metrics, exporters.MeterProvider
	opts.Ready = func(ctx context.Context) error { return checkReady(ctx, s.backEnd) }
	srv, err := server.New(g, &opts)
	if err != nil {
		return usageError{err}
	}
	listener, err := srv.Listen(f.listen)
	if errors.Is(err, server.ErrNeedsToken) {
		return usagef("%w: set $UNSWAY_TOKEN, or listen on 127.0.0.1", err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Listening on http://%s\n", listener.Addr())
	return srv.Serve(cmd.Context(), listener)
}

func (f *serveFlags) serverOptions() (server.Options, error) {
	opts := f.server
	if opts.MaxBody < 1 || opts.MaxActive < 1 || opts.Timeout <= 0 || opts.MaxQueue < 0 {
		return opts, usagef("--max-body, --max-active and --timeout must be above 0, and --max-queue at least 0")
	}
	opts.MaxQueue = cmp.Or(opts.MaxQueue, -1)
	token, isSet := os.LookupEnv("UNSWAY_TOKEN")
	if opts.Token = strings.TrimSpace(token); isSet && opts.Token == "" {
		return opts, usagef("$UNSWAY_TOKEN is set but empty; give it a value, or unset it to serve without a token")
	}
	if f.rules == "" {
		return opts, nil
	}
	file, err := os.Open(f.rules)
	if err != nil {
		return opts, err
	}
	defer file.Close()
	if opts.Rules, err = server.ReadRules(file); err != nil {
		return opts, fmt.Errorf("%s: %w", f.rules, err)
	}
	return opts, nil
}
